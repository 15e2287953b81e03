//! A table's cells as a function's arguments, and its results.

use serde_json::{Value, json};

use crate::support::Project;

const IMPORTS: &str = "import enum, pathlib\nfrom datetime import date, datetime, time\n\
    from decimal import Decimal\nfrom typing import Literal, Optional, Union\n\
    Size = enum.Enum('Size', {'BIG': 'b', 'SMALL': 's'})\n";

/// Its function `f` returns the text of its arguments.
fn project(parameters: &str, table: &str) -> Project {
    let project = Project::empty();
    let body = "return ' '.join(map(repr, locals().values()))";
    project.write("m.py", format!("{IMPORTS}def f({parameters}):\n    {body}\n"));
    project.write("rows.csv", table);
    project
}

fn results(project: &Project) -> Value {
    project.ok("record --inputs rows.csv --call m:f");
    ["1", "2"].map(|run| project.json(&format!("show {run}"))["result"].clone()).into()
}

#[test]
fn a_cell_becomes_the_type_of_its_parameters_annotation() {
    let parameters = "day: date, at: 'Optional[time]', size: Size, mode: Literal['a', 2], \
                      file: pathlib.PurePosixPath, price: Decimal, code: str, ids: list[int]";
    let table = "day;at;size;mode;file;price;code;ids\n\
                 31.01.2024;9:30;b;a;x/y;1.234,50 €;1.200;[1]\n01.02.2024;;SMALL;2;z;3 €;007;[]\n";
    let wanted = json!([
        "datetime.date(2024, 1, 31) datetime.time(9, 30) <Size.BIG: 'b'> 'a' PurePosixPath('x/y') \
         Decimal('1234.50') '1.200' [1]",
        "datetime.date(2024, 2, 1) None <Size.SMALL: 's'> 2 PurePosixPath('z') Decimal('3') '007' []",
    ]);
    assert_eq!(results(&project(parameters, table)), wanted);
}

#[test]
fn without_an_annotation_the_default_or_else_the_whole_column_decides() {
    let table = "paid,price,code,count,gift,zip,rate,note\n\
                 TRUE,2,007,1,no,12345,0.5,\nFALSE,2.5,123,,Yes,54321,1,x\n";
    let project = project("paid, price, code, count, gift=False, zip='', rate=0, note=None", table);
    let wanted =
        ["True 2.0 '007' 1 False '12345' 0.5 None", "False 2.5 '123' None True '54321' 1.0 'x'"];
    assert_eq!(results(&project), json!(wanted));
}

#[test]
fn words_for_truths_stay_text_for_a_function_that_compares_them() {
    let project = project("", "member\nyes\nno\n");
    project.write("m.py", "def f(member):\n    return member == 'yes'\n");
    assert_eq!(results(&project), json!([true, false]));
}

#[test]
fn a_cell_that_does_not_fit_is_refused_before_the_function_is_called() {
    for (parameter, cell, cause) in [
        ("n: int", "1.5", "line 3: \"1.5\" in column \"n\" does not fit `n: int`"),
        ("n=False", "perhaps", "write true or false"),
        ("n: Literal[1, 2]", "3", "write one of [\"1\", \"2\"]"),
    ] {
        let project = project("", &format!("n\n1\n{cell}\n"));
        project.write("m.py", format!("{IMPORTS}def f({parameter}):\n    open('called', 'w')\n"));
        project.run("record --inputs rows.csv --call m:f").exited(2).said(cause);
        assert!(!project.path(".runsayer").exists() && !project.path("called").exists());
    }
}

#[test]
fn stored_rows_keep_their_types_for_a_reference_that_declares_none() {
    let table = "day,gift,code\n01/02/2024,FALSE,12\n13/02/2024,TRUE,13\n";
    let project = project("day: date, gift: bool, code: str", table);
    project.ok("record --inputs rows.csv --call m:f");
    std::fs::remove_file(project.path("rows.csv")).unwrap();
    project.write("plain.py", "def f(day, gift, code):\n    return f'{day!r} {gift!r} {code!r}'\n");
    project.ok("label --reference plain:f");
    assert_eq!(project.labels(), "1=pass 2=pass");
}

#[test]
fn a_run_is_named_by_its_id_as_written() {
    let project = project("id: float", "id;x\n1,50;a\n1,5;b\n");
    project.write("m.py", "def f(id: float, x):\n    return id\n");
    project.ok("record --inputs rows.csv --id id --call m:f");
    assert_eq!(project.labels(), "1,5=null 1,50=null");
}

#[test]
#[ignore = "needs Python packages; run scripts/test"]
fn a_change_anywhere_in_a_data_frame_is_a_change() {
    let project = project("", "change\nnone\ncell\nindex\ncolumn\ndtype\ndigit\n");
    let source = "import pandas\n\
        def old(change):\n    return pandas.DataFrame({'x': range(200), 'y': 0.5})\n\
        def new(change):\n    frame = old(change)\n    \
            if change == 'cell': frame.loc[100, 'x'] = -1\n    \
            if change == 'index': frame = frame.rename(index={100: -1})\n    \
            if change == 'column': frame.columns = ['x', 'z']\n    \
            if change == 'dtype': frame = frame.astype({'x': 'int32'})\n    \
            if change == 'digit': frame.loc[0, 'y'] += 1e-12\n    \
            return frame\n";
    project.write("m.py", source);
    let diff = "diff --json --inputs rows.csv --id change --call m:new --base-command m:old";
    let changed = project.run(diff).exited(1).json()["changed"].clone();
    assert_eq!(changed, json!(["cell", "column", "digit", "dtype", "index"]));
}
