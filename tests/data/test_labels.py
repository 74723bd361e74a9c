import pytest
from sklearn.preprocessing import LabelEncoder

from imbalance_cli.config.schema import CV, DatasetSpec
from imbalance_cli.data.load import load_datasets


def table(*labels):
    return [["x", "label"], *([i + 0.5, label] for i, label in enumerate(labels))]


@pytest.mark.parametrize(("rare", "common"), [("yes", "no"), ("no", "yes"), ("1", "2"), ("2", "1")])
def test_the_rarer_is_positive_and_is_told(rare, common, load):
    data = load(table(common, rare, common))
    assert (data.rows.is_positive.tolist(), data.rows.classes[1], data.rows.classes[0]) == (
        [0, 1, 0],
        rare,
        common,
    )
    assert f"positive: '{rare}'" in data.notices[0]


def test_the_stated_label_may_be_the_larger(load):
    assert load(table("a", "b", "a"), positive=("a",)).rows.y.tolist() == [1, 0, 1]


@pytest.mark.parametrize("spellings", [("Yes", "yes ", "YES", "Yes."), ("1", "1.0", "+1", "1e0")])
def test_spellings_of_one_label(spellings, load):
    assert load(table(*spellings, *["0"] * 5)).rows.y.tolist() == [1] * 4 + [0] * 5


@pytest.mark.parametrize("label", ["NA", "None", "null"])
def test_a_label_that_looks_missing(label, load):
    data = load(table("x", label, "x"))
    assert (data.rows.classes[1], len(data.rows.is_positive)) == (label, 3)


def test_rows_without_a_label(load):
    data = load(table("a", "", "b", "?", " ", "a"))
    assert data.rows.X[:, 0].tolist() == [0.5, 2.5, 5.5]
    assert "left out 3 rows without a label (the first: data.csv, line 3)" in data.notices


@pytest.mark.parametrize(
    ("typed", "label", "other"),
    [
        ("yes", "yes", "no"),
        ("No", "no", "yes"),
        ("on", " ON", "off"),
        ("010", "010", "10"),
        ("10", "10", "010"),
        ("010", "10", "8"),
        ("+1", "+1", "-1"),
        ("+1", "1", "-1"),
        ("1", "1.00", "0.00"),
    ],
)
def test_positive_as_typed_or_else_loosely(typed, label, other, load):
    data = load(table(label, other, label), positive=(typed,))
    assert (data.rows.is_positive.tolist(), data.rows.classes[1]) == ([1, 0, 1], label.strip())


def test_several_classes(save, load, refusal):
    path = save(table("a", "b", "c", "a"))
    assert "3 labels ('a', 'b', 'c'); set `positive:`" in refusal(path)
    assert "no label 'd'" in refusal(path, positive=("d",))
    assert "every label" in refusal(path, positive=("a", "b", "c"))
    assert load(path, positive=("b", "c")).rows.y.tolist() == [0, 1, 1, 0]
    each = load_datasets(DatasetSpec("t", (path.name,), positive=("each",)), path.parent, CV())
    assert [(data.name, data.rows.is_positive.sum(), data.rows.classes[0]) for data in each] == [
        ("t:a", 2, "other"),
        ("t:b", 1, "other"),
        ("t:c", 1, "other"),
    ]


def test_a_wrong_target(refusal):
    assert "only the label 'a'" in refusal(table("a", "a"))
    assert "did you mean 'label'" in refusal(table("a", "b"), target="lable")
    assert "count from 1 to 2" in refusal(table("a", "b"), target="0")
    assert "is the target" in refusal(table("a", "b"), drop=("label",))


def test_true_and_1_are_one_label(load):
    data = load(table("TRUE", "1", "TRUE", "FALSE", "0", "0", "0"), positive=("1",))
    assert (data.rows.y.tolist(), data.rows.classes[1]) == ([1, 1, 1, 0, 0, 0, 0], "TRUE")


def test_a_label_in_quotes_is_found_without_them(load):
    assert load(table("'1'", "'0'", "'1'"), positive=("1",)).rows.y.tolist() == [1, 0, 1]


@pytest.mark.parametrize("labels", [[10, 9, -1, 2.5, 9], ["b", "C", "a", "10", "9"]])
def test_multiclass_orders_the_classes_as_scikit_learn_does(labels, load):
    encoder, data = LabelEncoder().fit(labels), load(table(*labels), multiclass=True)
    assert data.rows.y.tolist() == encoder.transform(labels).tolist()
    assert [data.rows.classes[i] for i in data.rows.y] == list(map(str, labels))


def test_multiclass_at_its_edges(load, refusal):
    assert load(table("a", "b", "b"), multiclass=True).rows.classes == ("b", "a")
    assert "remove one" in refusal(table("a", "b", "c"), multiclass=True, positive=("a",))
    assert "limit of 100" in refusal(table(*range(101)), multiclass=True)


def test_each_file_s_rows_are_counted_without_the_unlabelled(save):
    paths = save(table("a", "", "b"), "1.csv"), save(table("b", "a", "c"), "2.csv")
    spec = DatasetSpec("t", tuple(path.name for path in paths), positive=("each",))
    tasks = load_datasets(spec, paths[0].parent, CV())
    assert {(task.source, task.rows_per_file) for task in tasks} == {("t", (2, 3))}
