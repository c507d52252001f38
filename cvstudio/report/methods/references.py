"""The published sources that the methods cite."""

from cvstudio.report.blocks.document import References

_SOURCES = {
    "delong": (
        "DeLong ER, DeLong DM, Clarke-Pearson DL. Comparing the areas under two or more correlated receiver operating "
        "characteristic curves: a nonparametric approach. Biometrics 1988;44:837–845."
    ),
    "calibration": (
        "Van Calster B, et al. A calibration hierarchy for risk models was defined: from utopia to empirical data. "
        "Journal of Clinical Epidemiology 2016;74:167–176."
    ),
    "net_benefit": (
        "Vickers AJ, Elkin EB. Decision curve analysis: a novel method for evaluating prediction models. Medical "
        "Decision Making 2006;26:565–574."
    ),
    "random_effects": (
        "DerSimonian R, Laird N. Meta-analysis in clinical trials. Controlled Clinical Trials 1986;7:177–188."
    ),
    "sample_size": (
        "Riley RD, et al. Calculating the sample size required for developing a clinical prediction model. BMJ "
        "2020;368:m441."
    ),
    "fine_gray": (
        "Fine JP, Gray RJ. A proportional hazards model for the subdistribution of a competing risk. Journal of the "
        "American Statistical Association 1999;94:496–509."
    ),
    "gray": (
        "Gray RJ. A class of K-sample tests for comparing the cumulative incidence of a competing risk. Annals of "
        "Statistics 1988;16:1141–1154."
    ),
    "proportionality": (
        "Grambsch PM, Therneau TM. Proportional hazards tests and diagnostics based on weighted residuals. Biometrika "
        "1994;81:515–526."
    ),
    "mice": (
        "van Buuren S, Groothuis-Oudshoorn K. mice: multivariate imputation by chained equations in R. Journal of "
        "Statistical Software 2011;45(3):1–67."
    ),
    "imputing_follow_up": (
        "White IR, Royston P. Imputing missing covariate values for the Cox model. Statistics in Medicine "
        "2009;28:1982–1998."
    ),
    "rubin": (
        "Barnard J, Rubin DB. Small-sample degrees of freedom with multiple imputation. Biometrika 1999;86:948–955."
    ),
    "stacking": (
        "Wood AM, White IR, Royston P. How should variable selection be performed with multiply imputed data? "
        "Statistics in Medicine 2008;27:3227–3246."
    ),
    "splines": "Harrell FE. Regression Modeling Strategies. 2nd ed. Springer; 2015.",
    "scikit-learn": (
        "Pedregosa F, et al. Scikit-learn: machine learning in Python. Journal of Machine Learning Research "
        "2011;12:2825–2830."
    ),
    "corrected": "Nadeau C, Bengio Y. Inference for the generalization error. Machine Learning 2003;52:239–281.",
    "632": (
        "Efron B, Tibshirani R. Improvements on cross-validation: the .632+ bootstrap method. Journal of the "
        "American Statistical Association 1997;92:548–560."
    ),
    "nested": (
        "Cawley GC, Talbot NLC. On over-fitting in model selection and subsequent selection bias in performance "
        "evaluation. Journal of Machine Learning Research 2010;11:2079–2107."
    ),
    "jackknife": "Kott PS. The delete-a-group jackknife. Journal of Official Statistics 2001;17:521–526.",
    "wilson": (
        "Wilson EB. Probable inference, the law of succession, and statistical inference. Journal of the American "
        "Statistical Association 1927;22:209–212."
    ),
    "cochran": (
        "Sugden RA, Smith TMF, Jones RP. Cochran's rule for simple random sampling. Journal of the Royal Statistical "
        "Society, Series B 2000;62:787–793."
    ),
    "winner": (
        "Oliveira NL, Lei J, Tibshirani RJ. Unbiased risk estimation in the normal means problem via coupled bootstrap "
        "techniques. Electronic Journal of Statistics 2024. arXiv:2111.09447."
    ),
    "smote": (
        "Chawla NV, Bowyer KW, Hall LO, Kegelmeyer WP. SMOTE: synthetic minority over-sampling technique. Journal of "
        "Artificial Intelligence Research 2002;16:321–357."
    ),
    "optimism": (
        "Harrell FE, Lee KL, Mark DB. Multivariable prognostic models: issues in developing models, evaluating "
        "assumptions and adequacy, and measuring and reducing errors. Statistics in Medicine 1996;15:361–387."
    ),
    "shapley": (
        "Lundberg SM, Lee SI. A unified approach to interpreting model predictions. Advances in Neural Information "
        "Processing Systems 2017;30."
    ),
    "holm": (
        "Holm S. A simple sequentially rejective multiple test procedure. Scandinavian Journal of Statistics "
        "1979;6:65–70."
    ),
    "permutation_test": (
        "Ojala M, Garriga GC. Permutation tests for studying classifier performance. Journal of Machine Learning "
        "Research 2010;11:1833–1863."
    ),
    "bias_variance": (
        "Domingos P. A unified bias-variance decomposition and its applications. Proceedings of the 17th "
        "International Conference on Machine Learning 2000:231–238."
    ),
}


class Citations(list[str]):
    """Called with a source's key, it gives the source's number in order of first mention."""

    def __call__(self, key: str) -> str:
        if key not in self:
            self.append(key)
        return f"[{self.index(key) + 1}]"

    def references(self) -> References:
        return References([_SOURCES[key] for key in self])
