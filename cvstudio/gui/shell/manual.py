"""The manual, read offline, and what the program says about itself."""

import re
from pathlib import Path

from PySide6.QtCore import QEvent, Qt, QUrl
from PySide6.QtGui import (
    QColor,
    QDesktopServices,
    QImage,
    QTextBlock,
    QTextBlockFormat,
    QTextCursor,
    QTextDocument,
    QTextFormat,
    QTextTable,
    QTextTableFormat,
)
from PySide6.QtWidgets import QDialog, QPlainTextEdit, QTextBrowser, QWidget

from cvstudio import __version__
from cvstudio.gui.jobs.background import Background
from cvstudio.gui.widgets.basic import Button, Label, LinkButton, column, row
from cvstudio.gui.widgets.style import current_theme
from cvstudio.i18n import _, current_language
from cvstudio.paths import DOCS, RESOURCES

GUIDE, REFERENCE, GLOSSARY = "guide.md", "reference.md", "glossary.md"
_CHINESE_GUIDE = "guide.zh.md"
TOPICS = {
    "data": "files.md",
    "folds": "validation.md",
    "ways_to_split": "uncertainty.md#further-checks",
    "summary": "results.md",
    "scores": "results.md#scores",
    "tuning": "tuning.md",
    "predictions": "diagnosis.md#predictions",
    "model": "model.md",
    "learning": "diagnosis.md",
    "bias_variance": "diagnosis.md#the-diagnosis",
    "final_test": "final-test.md",
    "report": "reports.md",
    "history": "reports.md#projects",
}
_PICTURE_WIDTH = 760


def _address(name: QUrl | str) -> QUrl:
    return QUrl.fromLocalFile(f"{DOCS}/").resolved(QUrl(name))


def _fitted(picture: Path, density: float) -> QImage:
    smooth = Qt.TransformationMode.SmoothTransformation
    fitted = QImage(picture).scaledToWidth(round(_PICTURE_WIDTH * density), smooth)
    fitted.setDevicePixelRatio(density)
    return fitted


def _is_code(block: QTextBlock) -> bool:
    return block.blockFormat().hasProperty(QTextFormat.Property.BlockCodeLanguage)


class _Browser(QTextBrowser):
    def __init__(self) -> None:
        super().__init__(openLinks=False)
        self._pictures: dict[str, QImage] = {}
        self._theme = current_theme()
        self.document().setDocumentMargin(18)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.anchorClicked.connect(self._follow)
        self.sourceChanged.connect(self._dress)
        files, density = list(DOCS.glob("pictures/*.png")), self.devicePixelRatioF()
        Background(self).start(lambda: {file.name: _fitted(file, density) for file in files}, self._take_pictures)

    def loadResource(self, kind: int, name: QUrl | str) -> object:
        if kind == QTextDocument.ResourceType.ImageResource.value:
            blank = QImage(1, 1, QImage.Format.Format_ARGB32)  # without one, Qt would read the file itself
            blank.fill(0)
            return self._pictures.get(QUrl(name).fileName(), blank)
        return super().loadResource(kind, name)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and self._theme is not current_theme():
            self._theme = current_theme()
            self.reload()  # links and rules keep the colours that they were given

    def _take_pictures(self, pictures: dict[str, QImage]) -> None:
        self._pictures = pictures
        self.reload()

    def _follow(self, link: QUrl) -> None:
        address = self.source().resolved(link)
        if address.isLocalFile():
            self.setSource(address)
        else:
            QDesktopServices.openUrl(address)

    def _dress(self, address: QUrl) -> None:
        """Qt sets Markdown tightly, and its tables with double rules."""
        block, wanted, editing = self.document().begin(), None, QTextCursor(self.document())
        editing.beginEditBlock()  # or the page is laid out again at each change
        while block.isValid():
            cursor, spacing = QTextCursor(block), QTextBlockFormat()
            spacing.setNonBreakableLines(False)  # a long line of code would be cut off
            if block.blockFormat().headingLevel() > 1:
                spacing.setTopMargin(18)
                if "-".join(re.findall(r"\w+", block.text().lower())) == address.fragment():
                    wanted = block
            if _is_code(block):
                spacing.setBackground(QColor(current_theme().note_tint))
                spacing.setBottomMargin(0 if _is_code(block.next()) else 9)
            elif not cursor.currentTable():
                spacing.setBottomMargin(4 if block.next().textList() else 9)
            cursor.mergeBlockFormat(spacing)
            block = block.next()
        for frame in self.document().rootFrame().childFrames():
            if isinstance(frame, QTextTable):
                rules: QTextTableFormat = frame.format()
                rules.setBorderCollapse(True)
                rules.setBorderBrush(QColor(current_theme().faint))
                rules.setCellPadding(5)
                rules.setBorder(1)
                rules.setTopMargin(6)
                rules.setBottomMargin(10)
                rules.setBorderStyle(QTextTableFormat.BorderStyle.BorderStyle_Solid)
                frame.setFormat(rules)
        editing.endEditBlock()
        if wanted:
            # Qt makes no anchors of Markdown's headings. Coming from the end leaves the heading at the top.
            self.moveCursor(QTextCursor.MoveOperation.End)
            self.setTextCursor(QTextCursor(wanted))


class Manual(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(_("CV Studio manual"))
        self.resize(860, 640)
        self.browser = _Browser()
        self.browser.setAccessibleName(_("CV Studio manual"))
        back = Button(_("Back"), self.browser.backward)
        back.setEnabled(False)
        self.browser.backwardAvailable.connect(back.setEnabled)
        guide = LinkButton(_("Guide"), lambda: self.turn_to(GUIDE))
        reference = LinkButton(_("Reference"), lambda: self.turn_to(REFERENCE))
        glossary = LinkButton(_("Glossary"), lambda: self.turn_to(GLOSSARY))
        lines = column(self)
        lines.setContentsMargins(10, 10, 10, 10)
        lines.addLayout(row(back, None, guide, reference, glossary))
        lines.addWidget(self.browser)

    def turn_to(self, topic: str) -> None:
        if topic == GUIDE and current_language().startswith("zh"):
            topic = _CHINESE_GUIDE
        self.show()
        self.browser.setSource(_address(topic))
        self.browser.setFocus()
        self.raise_()


class About(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(_("About CV Studio"))
        self.setMinimumWidth(560)
        lines = column(self)
        lines.setContentsMargins(18, 16, 18, 14)
        lines.addWidget(Label(f"CV Studio {__version__}", "verdict"))
        lines.addWidget(Label(_("Learn how well a model will really predict, which to choose, and why.")))
        lines.addWidget(Label(_("Built on scikit-learn, pandas, Qt for Python and pyqtgraph."), "muted"))
        if (notices := RESOURCES / "NOTICES.txt").is_file():
            text = QPlainTextEdit(notices.read_text(encoding="utf-8"), readOnly=True)
            text.setMinimumHeight(320)
            text.setAccessibleName(_("Third-party notices"))
            lines.addWidget(Label(_("Third-party notices"), "heading"))
            lines.addWidget(text)
        lines.addLayout(row(None, Button(_("Close"), self.accept, primary=True)))
