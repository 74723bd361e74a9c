"""Mean F1 against the number of fits, for `cone+` and `cost-grid+`: `python -m benchmarks.cone`."""

import yaml

import imbalance_cli
from benchmarks.harness import ROOT

BUDGETS = (1, 2, 3, 5, 9, 19)


def methods(budget: int) -> list[dict]:
    evenly_spaced = [step / (budget + 1) for step in range(1, budget + 1)]
    cone = {"method": "cone+svm-linear", "params": {"C": 1, "steps": budget}}
    grid = {"method": "cost-grid+svm-linear", "params": {"C": 1}, "tune": {"t": evenly_spaced}}
    return [{"name": f"cone {budget}", **cone}, {"name": f"grid {budget}", **grid}]


if __name__ == "__main__":
    config = yaml.safe_load((ROOT / "configs/f-measure.yaml").read_bytes())
    config["methods"] = [method for budget in BUDGETS for method in methods(budget)]
    folds = imbalance_cli.run(config).set_index("method")
    print("| values of t allowed | `cost-grid+` | `cone+` | values that `cone+` tried |")
    print("|---|---|---|---|")
    for budget in BUDGETS:
        grid, cone = folds.loc[f"grid {budget}"], folds.loc[f"cone {budget}"]
        steps = cone.params.map(lambda params: params["steps"]).mean()
        print(f"| {budget} | {grid.f1.mean():.3f} | {cone.f1.mean():.3f} | {steps:.1f} |")
