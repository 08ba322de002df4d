"""Settings that make Apache Spark faster on one machine. conf/spark-laptop.conf has the same."""

_JAVA_OPTIONS = (
    *("-XX:+UseParallelGC", "-XX:+UseTransparentHugePages"),
    # Left alone, the JVM spends a third of a run on optimising code that is soon done with.
    *("-XX:Tier3InvocationThreshold=1000", "-XX:Tier3MinInvocationThreshold=500"),
    *("-XX:Tier3CompileThreshold=5000", "-XX:Tier4InvocationThreshold=200000"),
    *("-XX:Tier4MinInvocationThreshold=20000", "-XX:Tier4CompileThreshold=300000"),
    "-XX:Tier4BackEdgeThreshold=200000",
)

LOCAL_TUNING = {
    "spark.driver.extraJavaOptions": " ".join(_JAVA_OPTIONS),
    # With these two, a query's generated code is compiled once.
    "spark.sql.artifact.isolation.enabled": "false",
    "spark.sql.codegen.cache.maxEntries": "2000",
    # Keys are never null, and testing each computed one would compute it twice.
    "spark.sql.constraintPropagation.enabled": "false",
    "spark.sql.ui.explainMode": "simple",
    # Listing a local folder needs no job.
    "spark.sql.sources.parallelPartitionDiscovery.threshold": "100000",
}
