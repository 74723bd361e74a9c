"""The manifest of format 1, as one of format 2. The other files need no change."""

from typing import Any

from imbalance_cli.results.manifest import FORMAT


def migrate(manifest: dict[str, Any]) -> dict[str, Any]:
    entries = {entry["name"] for entry in manifest["config"]["datasets"]}
    for dataset in manifest["datasets"]:
        if (name := dataset["name"]) not in entries:  # a task of `positive: each`: table:label
            dataset["source"] = name.removesuffix(f":{dataset['positive']}")
    for method, entry in zip(manifest["methods"], manifest["config"]["methods"], strict=True):
        method["strategy"], _, method["classifier"] = entry["method"].rpartition("+")
    return manifest | {"format": FORMAT}
