"""The settings fit the screen, and offer only what suits the table."""


def test_a_sheet_that_grows_stays_on_the_screen(user):
    user.start().open("iris", models=[{"kind": "knn", "search": {}}])
    card = user.space.settings.models
    user.click(card.rows[0].tune)
    sheet, screen = card.sheet, card.screen().availableGeometry()
    sheet.move(0, screen.bottom() - sheet.height() - 10)
    height = sheet.height()
    sheet.folds[0].link.click()
    user.wait(lambda: sheet.height() > height)
    assert sheet.frameGeometry().bottom() <= screen.bottom()
    sheet.accept()


def test_flowers_are_asked_nothing_of_follow_up_or_prevalence(user):
    user.start().open("iris")
    card = user.space.questions
    assert card.uses is None and not card.columns.durations.actions()
    assert user.space.settings.data.rows.prevalence.lineEdit().placeholderText() == "as in the table"
