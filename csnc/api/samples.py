"""What `Problem.sample` gives."""

from csnc.analysis.sampling.draws import Draws
from csnc.base.diagnostics import Diagnostic
from csnc.views.text.layout import page_width
from csnc.views.text.samples import describe_samples, unmixed_warning


class Samples(Draws):
    """Valid states, drawn in proportion to exp(goodness / temperature). It prints as `csnc sample` does."""

    @property
    def warning(self) -> Diagnostic | None:
        return unmixed_warning(self)

    def __repr__(self) -> str:
        return "\n".join(describe_samples(self, page_width() - 2))
