"""Pages and annotated video drawn from an analysis."""
