"""The works that the methods text cites."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Reference:
    short: str
    """As it stands in the text."""
    full: str


ARONOW = Reference(
    "Aronow et al., 2015",
    "Aronow, P. M., Samii, C., & Assenova, V. A. (2015). Cluster-robust variance estimation for "
    "dyadic data. Political Analysis, 23(4), 564–577. https://doi.org/10.1093/pan/mpv018",
)
CLAUSET = Reference(
    "Clauset et al., 2004",
    "Clauset, A., Newman, M. E. J., & Moore, C. (2004). Finding community structure in very large "
    "networks. Physical Review E, 70(6), 066111. https://doi.org/10.1103/PhysRevE.70.066111",
)
HOLM = Reference(
    "Holm, 1979",
    "Holm, S. (1979). A simple sequentially rejective multiple test procedure. Scandinavian "
    "Journal of Statistics, 6(2), 65–70.",
)
MCFADDEN = Reference(
    "McFadden, 1974",
    "McFadden, D. (1974). Conditional logit analysis of qualitative choice behavior. In P. "
    "Zarembka (Ed.), Frontiers in econometrics (pp. 105–142). Academic Press.",
)
NEWMAN = Reference(
    "Newman, 2016",
    "Newman, M. E. J. (2016). Equivalence between modularity optimization and maximum likelihood "
    "methods for community detection. Physical Review E, 94(5), 052315. "
    "https://doi.org/10.1103/PhysRevE.94.052315",
)
PALLA = Reference(
    "Palla et al., 2005",
    "Palla, G., Derényi, I., Farkas, I., & Vicsek, T. (2005). Uncovering the overlapping community "
    "structure of complex networks in nature and society. Nature, 435(7043), 814–818. "
    "https://doi.org/10.1038/nature03607",
)
SINGHAL = Reference(
    "Singhal et al., 2014",
    "Singhal, A., Roy, A., & Srivastava, J. (2014). Understanding co-evolution in large "
    "multi-relational social networks. arXiv:1407.2883. https://arxiv.org/abs/1407.2883",
)
STADTFELD = Reference(
    "Stadtfeld & Block, 2017",
    "Stadtfeld, C., & Block, P. (2017). Interactions, actors, and time: Dynamic network actor "
    "models for relational events. Sociological Science, 4, 318–352. "
    "https://doi.org/10.15195/v4.a14",
)
TRAAG = Reference(
    "Traag et al., 2019",
    "Traag, V. A., Waltman, L., & van Eck, N. J. (2019). From Louvain to Leiden: Guaranteeing "
    "well-connected communities. Scientific Reports, 9, 5233. "
    "https://doi.org/10.1038/s41598-019-41695-z",
)
