"""The published packages that the embedded model learns from."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from support import maven, peers
from support.relations.corpus import Row, Source, Tool, write_labels

JAMA = "gov.nist.math:jama:1.0.3"
LA4J = "org.la4j:la4j:0.6.0"
COMMONS_MATH = "org.apache.commons:commons-math3:3.6.1"
JARS = (
    JAMA,
    LA4J,
    COMMONS_MATH,
    "colt:colt:1.2.0",
    "com.github.yannrichet:JMathArray:1.0",
    "com.github.haifengl:smile-math:2.6.0",
    "org.jblas:jblas:1.2.5",
    "com.google.guava:guava:33.3.1-jre",
    "org.apache.commons:commons-lang3:3.17.0",
)
DEPENDENCIES = (
    JAMA,
    "concurrent:concurrent:1.3.4",
    "org.slf4j:slf4j-api:1.7.30",
    "com.google.guava:failureaccess:1.0.2",
)
# Below site-packages. The first part names the library.
MODULES = (
    "algorithms/array",
    "algorithms/dynamic_programming",
    "algorithms/matrix",
    "algorithms/searching",
    "algorithms/sorting",
    "geomdl/linalg.py",
    "HydroErr",
    "larzmatrix",
    "larzstats",
    "matrixa",
    "my_linalg_package",
    "points",
    "py_stats",
    "pyentrp",
    "scipy/spatial/distance.py",
    "similaritymeasures",
)


@dataclass
class Packages:
    tool: Tool
    work: Path

    @cached_property
    def python(self) -> Path:
        return peers.environment("relations-training", self.work)

    @cached_property
    def options(self) -> list[object]:
        jars = (str(maven.jar(release, self.work / "jars")) for release in DEPENDENCIES)
        return ["--python", self.python, "--classpath", ":".join(jars)]

    @cached_property
    def sources(self) -> list[Source]:
        [site] = self.python.parent.parent.glob("lib/python*/site-packages")
        paths = {maven.jar(release, self.work / "jars"): release.split(":")[1] for release in JARS}
        paths |= {site / module: module.split("/")[0] for module in MODULES}
        return [Source(library, path, self.options) for path, library in paths.items()]

    def rows(self, source: Source) -> list[Row]:
        """Run every function. The findings are kept; delete their folder to run them again."""
        kept = self.work / f"relations/training/{source.library}-{source.path.stem}.json"
        if not kept.exists():
            kept.parent.mkdir(parents=True, exist_ok=True)
            kept.write_text(json.dumps(self.tool.check(source, "--confidence", 1)))
        rows: list[Row] = json.loads(kept.read_text())
        return rows

    def lesson(self, without: str = "") -> list[object]:
        """Return the arguments of `train` or `eval` for all the libraries, or all but one."""
        sources = [source for source in self.sources if source.library != without]
        rows = [row for source in sources for row in self.rows(source)]
        labels = write_labels(self.work / "relations/training.csv", rows)
        return [*(source.path for source in sources), *self.options, "--labels", labels]
