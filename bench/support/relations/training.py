"""The published packages that the embedded model learns from."""

import json
from dataclasses import dataclass
from pathlib import Path

from support import maven, peers
from support.relations.corpus import Row, Source, Tool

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


@dataclass(frozen=True)
class Packages:
    sources: list[Source]
    options: list[object]

    @classmethod
    def installed(cls, work: Path) -> "Packages":
        python = peers.environment("relations-training", work)
        [site] = python.parent.parent.glob("lib/python*/site-packages")
        classpath = ":".join(str(maven.jar(release, work / "jars")) for release in DEPENDENCIES)
        options: list[object] = ["--python", python, "--classpath", classpath]
        paths = {maven.jar(release, work / "jars"): release.split(":")[1] for release in JARS}
        paths |= {site / module: module.split("/")[0] for module in MODULES}
        return cls([Source(library, path, options) for path, library in paths.items()], options)

    def rows(self, tool: Tool, folder: Path) -> list[Row]:
        """Run every function. The findings are kept in `folder`; delete it to run them again."""
        folder.mkdir(parents=True, exist_ok=True)
        rows = []
        for source in self.sources:
            kept = folder / f"{source.library}-{source.path.stem}.json"
            if not kept.exists():
                kept.write_text(json.dumps(tool.check(source, "--confidence", 1)))
            rows += json.loads(kept.read_text())
        return rows
