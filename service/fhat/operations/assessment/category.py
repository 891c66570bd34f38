"""All the evidence on one category, which estimate, gate, plan and matrix then read."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from fhat.operations.assessment.calibrated import Calibrated
from fhat.operations.assessment.design import Design, design_of, designs_of
from fhat.operations.assessment.ranking import ByLabels, ByReference, ByScores
from fhat.stats.calibration.drift import Drift
from fhat.stats.calibration.training import leave_one_out
from fhat.stats.data.batch import Batch
from fhat.stats.data.category import Category
from fhat.stats.designs.by_rank import expected_roc
from fhat.stats.designs.by_unit import ItemUnits, from_labels, has_units
from fhat.stats.designs.design_effect import shown_design_effect
from fhat.stats.designs.random import one_stratum
from fhat.stats.designs.sample import Crosstab
from fhat.stats.estimators.assisted import Recalibration, recalibrated
from fhat.stats.estimators.finding import Finding, Method, Ranking
from fhat.stats.estimators.lewis import as_sample, by_scores
from fhat.stats.intervals.evidence import Evidence
from fhat.stats.intervals.rank_evidence import RankEvidence
from fhat.stats.logistic import expit, logit
from fhat.stats.metrics.statistic import Statistic
from fhat.stats.metrics.table import AnyStatistic
from fhat.stats.planning.allocation import judge_shifts
from fhat.stats.types import BASES, SKIP, Basis, Floats, Slice

_BEST_FIRST: tuple[Method, ...] = ("assisted", "calibrated", "lewis", "leave_one_out")
"""The methods that may be acted on. The plain estimates from labels share their bounds with `assisted`."""
_DISAGREEING = slice(2, 6)
"""The counts of the two groups that only one of the model and its baseline flags."""


class Assessment:
    """All the evidence on one category. Each part is worked out when it is first needed."""

    def __init__(self, category: Category, batch: Batch, design: Design | None = None) -> None:
        self.category, self.batch = category, batch
        self.design = design or design_of(category, batch)
        self.future = batch.scope == "future"
        if category.ignored is not None and batch.plan is None:
            # Were the ignored items marked before the draw, the labels would be a smaller share of the batch.
            self.future = True
        self.alpha = batch.alpha / 2
        """The error rate of each end of a two-sided interval."""
        self._tables: dict[bool, Crosstab] = {}
        self._item_units: dict[bool, ItemUnits] = {}
        self._slices: dict[Slice, Assessment] = {}

    @classmethod
    def of_all(cls, categories: Sequence[Category], batch: Batch) -> Iterator["Assessment"]:
        """Yield the assessments of these categories. A design sorts the scores, so each is made when due."""
        for category, design in zip(categories, designs_of(categories, batch), strict=True):
            yield cls(category, batch, design)

    def within(self, slice: Slice | None) -> "Assessment":
        """Return the evidence on one of the category's slices, from the same sample and calibrator."""
        if slice is None:
            return self
        if slice not in self._slices:
            rows, table = self.category.rows_of(slice), self.table()
            sample = table and table.sample.within(rows, table)
            design = replace(self.design, sample=sample) if sample and len(sample.labels) else Design()
            self._slices[slice] = Assessment(self._to_slice.sliced(rows), self.batch, design)
        return self._slices[slice]

    @cached_property
    def _to_slice(self) -> Category:
        """The category to take slices of, with the calibrator in place of the reference behind it."""
        whole = replace(self.category, slices={}, training=None, reference=None)
        if not (calibrated := self.calibrated):
            return whole
        return replace(whole, calibrator=calibrated.calibrator, at_prevalences=calibrated.at_prevalences)

    def table(self, paired: bool = False) -> Crosstab | None:
        """Return the cells of the labels, however they were drawn.

        If `paired`, they are cut by the baseline's decisions too.
        """
        if self.design.sample is None or (paired and self.category.baseline is None):
            return None
        if paired not in self._tables:
            self._tables[paired] = Crosstab(self.category, self.design.sample, paired)
        return self._tables[paired]

    def item_units(self, paired: bool = False) -> ItemUnits:
        """Return the items of `table`, which must exist, as units."""
        if paired not in self._item_units:
            table = self.table(paired)
            assert table is not None
            self._item_units[paired] = ItemUnits(table, self.future)
        return self._item_units[paired]

    @property
    def sampled(self) -> Crosstab | None:
        """The `table` of the labels, if they may speak for other items."""
        return self.table() if self.design.method else None

    def measures(self, statistic: AnyStatistic) -> bool:
        """Tell whether a sample reaches nearly all the items that the statistic depends on."""
        table = self.table(statistic.paired)
        if table is None or not self.design.method:
            return False
        return table.reaches(
            statistic.groups if isinstance(statistic, Statistic) else range(table.summary.groups)
        )

    @property
    def has_units(self) -> bool:
        """Whether the labelled items may not be taken as independent and alike."""
        table = self.table()
        return table is not None and has_units(table, self.future)

    @property
    def is_simple(self) -> bool:
        """Whether the labels are a simple random sample, so that they may also be counted as they are."""
        return self.design.is_simple and not self.has_units

    @cached_property
    def calibrated(self) -> Calibrated | None:
        """The scores under a `calibrator` or a `reference`."""
        return Calibrated.of(self.category, self.batch)

    @property
    def drift(self) -> Drift | None:
        """How far the scores are from those of the reference, if there is one."""
        return self.calibrated.drift if self.calibrated else None

    @property
    def prior(self) -> Floats | None:
        """The best probabilities that use none of the batch's labels."""
        return self.calibrated.chances if self.calibrated else self.category.probabilities

    @cached_property
    def _judge_shifts(self) -> Floats | None:
        return None if self.design.ignores_judge else judge_shifts(self.category, self.prior)

    @cached_property
    def judged_prior(self) -> Floats | None:
        """The probabilities of `prior`, moved by the judge. Only forecasts rest on them."""
        if self.prior is None or self._judge_shifts is None:
            return self.prior
        return expit(logit(self.prior) + self._judge_shifts)

    @cached_property
    def expected_design_effect(self) -> float:
        """The design effect of the category's clusters, for a forecast."""
        return shown_design_effect(self.category, self.sampled)

    @property
    def prior_basis(self) -> Basis | None:
        """The basis that `prior` rests on, or None for bare margins."""
        if self.calibrated:
            return self.calibrated.basis
        return None if self.category.probabilities is None else "scores"

    @cached_property
    def is_complete(self) -> bool:
        """Whether every item has an answer that the design may use."""
        sample = self.design.sample
        return (
            sample is not None
            and len(sample.labels) == len(sample.stratum)
            and SKIP not in sample.labels.value
        )

    @cached_property
    def chances(self) -> Floats | None:
        """The best probabilities there are. An answered row has its label."""
        if not self.design.method:
            return None if self.prior is None else self._settled(self.prior)
        if self.is_complete:
            return self.category.labels.value.astype(float)
        return recalibrated([self._recalibration()])[0]

    def _recalibration(self) -> Recalibration:
        assert self.sampled is not None
        return Recalibration(self.sampled, self.prior, self._judge_shifts)

    @staticmethod
    def recalibrate(assessments: Sequence["Assessment"]) -> None:
        """Work out the `chances` of all these at once, which is quicker."""
        sampled = [
            assessment
            for assessment in assessments
            if assessment.design.method and not assessment.is_complete
        ]
        for assessment, chances in zip(
            sampled, recalibrated([assessment._recalibration() for assessment in sampled]), strict=True
        ):
            assessment.chances = chances

    def _settled(self, chances: Floats) -> Floats:
        """Return the chances, with any selected labels standing in for their own items' probabilities."""
        if not self.design.is_selected:
            return chances
        labels = self.category.labels.answered()
        chances = chances.copy()
        chances[labels.index] = labels.value
        return chances

    @cached_property
    def best_counts(self) -> Floats:
        """The counts that `chances` imply."""
        if self.category.ignored is not None and self.sampled:
            return self.item_units().counts_given(self.chances)
        if self.is_complete and self.sampled:
            return self.sampled.summary.by_outcome[:, :SKIP].ravel()
        assert self.chances is not None
        return self.category.expected(self.chances)

    def rest(self) -> None:
        """Let the next category reuse the memory of this one's sorted columns."""
        if len(self.batch.categories) > 1:
            self.category.forget()
            for table in self._tables.values():
                table.forget()

    def _by_scores(self, method: Method, chances: Floats) -> Finding:
        category, chances = self.category, self._settled(chances)
        evidence = by_scores(category, chances, self.future)
        ranking = Ranking(ByScores(category, chances, self.future)) if category.has_scores else None
        return Finding(method, "scores", evidence, evidence.counts, ranking=ranking)

    def _by_reference(self, is_adjusted: bool, both_readings: bool) -> Finding:
        category, calibrated = self.category, self.calibrated
        assert calibrated is not None
        is_own = is_adjusted == calibrated.is_adjusted
        chances = self._settled(calibrated.chances if is_own else calibrated.chances_if(is_adjusted))
        evidence = calibrated.evidence(category, category.expected(chances), both_readings)
        ranking = Ranking(ByReference(calibrated, chances, both_readings)) if category.has_scores else None
        return Finding("calibrated", "reference", evidence, evidence.counts, ranking=ranking)

    def _without_labels(self) -> Iterator[Finding]:
        category, calibrated = self.category, self.calibrated
        if category.probabilities is not None and not category.lacks_prevalence:
            yield self._by_scores("lewis", category.probabilities)
        if category.training is not None and category.training.held_out is not None:
            evidence = leave_one_out(category.training, category.cut)
            yield Finding("leave_one_out", "scores", evidence, evidence.counts)
        if calibrated and calibrated.basis == "reference":
            yield self._by_reference(calibrated.is_adjusted, both_readings=False)
        elif calibrated:
            yield self._by_scores("calibrated", calibrated.chances)

    def _rankings(self, paired: bool) -> dict[str, Ranking]:
        """Return the labels' rankings: `plain` as counted, `weighted` and `assisted`. They need scores."""
        category, table = self.category, self.table()
        assert table is not None
        scores = [category.scores]
        if not category.has_scores or (paired and category.baseline_scores is None):
            return {}
        if paired and category.baseline_scores is not None:
            scores.append(category.baseline_scores)
        evidence = ByLabels(table, scores, self.future)
        weighted = Ranking(evidence)
        if self.is_complete:
            return dict.fromkeys(("plain", "weighted", "assisted"), weighted)
        chances = self.chances
        # The chances follow the model's own scores, and would favour it over the baseline.
        if chances is None or paired or category.ignored is not None:
            return {"weighted": weighted, "assisted": weighted}
        return {
            "plain": Ranking(evidence, lambda: evidence.labels.rocs(weighted=False)),
            "weighted": weighted,
            "assisted": Ranking(evidence, lambda: [expected_roc(category, category.scores, chances)]),
        }

    def _with_labels(self, table: Crosstab, method: Method) -> Iterator[Finding]:
        summary = table.summary
        evidence = from_labels(self.item_units())
        rankings = self._rankings(paired=False)
        if self.is_simple:
            seen = summary.by_outcome
            counts = seen[:, :SKIP].ravel()
            plain: Evidence = as_sample(counts, seen[:, SKIP])
            if self.is_complete:
                plain = evidence
            elif not self.future:
                plain = from_labels(ItemUnits(Crosstab(self.category, one_stratum(self.category)), False))
            counts = counts * (self.category.items / max(counts.sum(), 1))
            yield Finding("sample", "labels", plain, counts, ranking=rankings.get("plain"))
        blind = tuple(summary.blind_groups)
        yield Finding(method, "labels", evidence, evidence.counts, blind, rankings.get("weighted"))
        yield Finding("assisted", "labels", evidence, self.best_counts, ranking=rankings.get("assisted"))

    @cached_property
    def findings(self) -> dict[Method, Finding]:
        """The finding of every method that the input allows."""
        found = list(self._without_labels())
        if self.sampled and self.design.method:
            found += self._with_labels(self.sampled, self.design.method)
        self.rest()
        by_class = self.category.by_class
        return {
            finding.method: replace(finding, by_class=by_class) if by_class else finding for finding in found
        }

    @cached_property
    def by_strength(self) -> list[Finding]:
        """The finding to act on for each basis that there is, strongest first.

        No result affects the choice.
        """
        ordered = [self.findings[method] for method in _BEST_FIRST if method in self.findings]
        firsts = (next((finding for finding in ordered if finding.basis == basis), None) for basis in BASES)
        return [finding for finding in firsts if finding]

    @property
    def best(self) -> Finding | None:
        """The finding to act on."""
        return self.by_strength[0] if self.by_strength else None

    def rival(self, finding: Finding) -> Finding | None:
        """Return a drift's other reading, if the finding rests on one: its counts, and bounds on both."""
        calibrated = self.calibrated
        if finding.basis != "reference" or not (calibrated and calibrated.has_two_readings):
            return None
        return self._by_reference(not calibrated.is_adjusted, both_readings=True)

    @cached_property
    def at_any_threshold(self) -> RankEvidence:
        """The best finding's evidence on the scores, under both readings of a drift. There must be one."""
        assert self.best is not None
        ranking = (self.rival(self.best) or self.best).ranking
        assert ranking is not None
        return ranking.evidence

    def by_labels_alone(self, paired: bool) -> Finding | None:
        """Return the labels' finding on the model or, if `paired`, on its difference from the baseline.

        Selected labels give what they prove of this batch, whatever the other items are.
        """
        table = self.table(paired)
        if table is None or (self.design.is_selected and self.future):
            return None
        evidence = from_labels(self.item_units(paired))
        counts = evidence.counts
        if self.chances is not None and self.category.ignored is None:
            counts = self.category.expected(self.chances, paired)
            if paired:  # Where the two models disagree, the chances would side with this one.
                is_guessed = (table.summary.answers == 0) & (self.prior is not None)
                counts[_DISAGREEING] = table.counts_given(self.chances, is_guessed)[_DISAGREEING]
        ranking = self._rankings(paired).get("assisted")
        return Finding(
            "assisted", "labels", evidence, counts, ranking=ranking, by_class=self.category.by_class
        )

    @cached_property
    def difference(self) -> Finding | None:
        """The finding on the model's difference from the baseline.

        Only a sample can tell: each model's scores favour its own decisions.
        """
        return self.by_labels_alone(paired=True) if self.design.method else None
