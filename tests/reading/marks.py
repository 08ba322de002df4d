import pytest


def on_each_engine(cases, every):
    """All cases for the embedded engine, and every so many for Apache Spark, which is slower."""
    return [
        pytest.param(
            case, marks=[pytest.mark.each_engine, pytest.mark.spark35] * (index % every == 0)
        )
        for index, case in enumerate(cases)
    ]
