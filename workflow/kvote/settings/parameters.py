"""The scientific constants of the soft vote and the gap test. Each run saves them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Parameters:
    """docs/methods.md says how each is used."""

    # The weight of each criterion in a candidate's score, from tests/benchmarks/fit_weights.py.
    weight_log_k: float = -1.79
    weight_tiny_share: float = -1.01
    weight_log_separation: float = 1.43
    weight_lumps_groups: float = -1.46
    weight_eigengap: float = 1.13
    weight_silhouette: float = 9.29
    weight_height_jump: float = 0.098

    # Candidates and their criteria.
    grid_max_k: int = 30  # every algorithm proposes up to this k, whatever k may be reported
    max_k: int = 100  # Ward's tree proposes up to this k
    view_starts: int = 3  # of k-means on each view
    min_components: int = 15  # principal components in which separations are measured,
    spare_components: int = 5  # or k plus this many if that is more
    min_size: int = 3  # a cluster of fewer samples is tiny, and no evidence of a group
    tiny_fraction: float = 0.02  # a cluster of a smaller fraction of the samples is tiny too
    max_height_jump: float = 15.0  # a larger one would leave no vote to order the other cuts
    clear_separation: float = 8.0  # leaves an empty gap between thousands of Gaussian samples
    wider_gap: float = 1.25  # distances between equidistant groups differ by a smaller factor

    # The consensus and its levels.
    branch_fraction: float = 0.03  # of the samples; a smaller branch needs a clear gap,
    unanimous_share: float = 0.9  # or this share of the vote to set it apart
    gaussian_separation: float = 2.7  # of the two halves of one large Gaussian group
    chance_separation: float = 9.0  # over the root of a group's size: what chance rarely adds
    min_merger_gain: float = 0.01  # in expected ARI, for a merger that widens no gap
    max_levels: int = 3
    fragile_certainty: float = 0.7  # an answer of lower certainty is called fragile

    # The gap test.
    alpha: float = 0.05
    selection_factor: float = 2.0  # multiplies the p-value, since the data chose k as well
    density_ratio: float = 0.85  # a valley counts only below this share of the clusters' density
    # The part of a cluster that gives its density, as quantiles from the side that faces the
    # valley. It leaves out more of the far side, where the ends of a continuum pile up.
    core_start: float = 0.15
    core_end: float = 0.7
    max_stretch: float = 2.0  # the most that a bend is believed to pile samples up
    continuum_separation: float = 5.0  # cuts of a cycle reach this; any more adds to a valley
    structure_alpha: float = 0.01  # for `continuous` as against `none`

    # Technical replicates.
    max_replicates: int = 5  # samples in a set
    min_replicate_sets: int = 6  # fewer sets are taken for the conditions of an experiment
    max_sets_per_sample: float = 2 / 3  # with more, close pairs are chance and not the design
    replicate_isolation: float = 1.25  # any other sample is this many times as far as a replicate
    copy_distance: float = 1 / 3  # of the median distance to the nearest sample

    def components(self, k: int) -> int:
        """The number of principal components in which k clusters are judged."""
        return max(self.min_components, k + self.spare_components)


PARAMETERS = Parameters()
