from coevo_spark.engine import embedded
from coevo_spark.engine.sail_engine import SailEngine


def test_work_that_outgrows_the_largest_table_gets_more_slices(spark, monkeypatch):
    monkeypatch.setattr(embedded, "pool_bytes", lambda: 400_000)
    engine, frame = SailEngine(), spark.range(10)
    engine.fit_to(1_000)
    assert len(engine.slices(frame, "id")) == 1
    parts = engine.slices(frame, "id", rows=3_000)
    assert [part.count() for part in parts] == [4, 3, 3]


def test_a_wide_union_comes_in_parts_that_hold_every_frame(spark):
    parts = SailEngine().unions(spark.range(rows) for rows in range(1, 8))
    assert [part.count() for part in parts] == [6, 15, 7]
    assert SailEngine().unions([]) == ()
