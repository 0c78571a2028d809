"""Made-up records, laid out as each public data set is. `publish(NAME, FOLDER)` writes one download."""

import json
import sqlite3
from contextlib import closing


def publish(name, folder):
    for path, content in globals()[f"_{name}"]().items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        if path.endswith(".sqlite"):
            with closing(sqlite3.connect(folder / path)) as db:
                db.executescript(content)
        elif path.endswith(".jsonl"):
            (folder / path).write_text("".join(json.dumps(record) + "\n" for record in content))
        else:
            text = json.dumps(content, indent=2) if path.endswith(".json") else content
            (folder / path).write_text(text, encoding="utf-8")
    return folder


FERRIES = [["Ferry", "Crossings"], ["Aurora", "14"], ["Bræ", "9"], ["Corrie", "21"]]


def _wtq():
    header = "id\tutterance\tcontext\ttargetValue\n"
    return {
        "data/training.tsv": header
        + 'nt-0\t"night owl" is on which labels?\tcsv/200-csv/0.csv\tUp\\pDown|Sub\\nway|A\\\\n\n'
        + "nt-1\twhat was the uk peak of daybreak?\tcsv/200-csv/0.csv\t12\n",
        "data/pristine-seen-tables.tsv": header + "ns-0\twhich came first?\tcsv/200-csv/0.csv\tDaybreak\n",
        "data/pristine-unseen-tables.tsv": header + "nu-0\thow often did bræ cross?\tcsv/201-csv/3.csv\t9\n",
        "csv/200-csv/0.html": '<table class="wikitable"><tr><th rowspan="2">Title</th>'
        '<th colspan="2">Peak</th></tr><tr><th>UK</th><th>US</th></tr>'
        '<tr><td><a href="/d">Daybreak</a></td><td><span style="display:none">012</span>12</td><td>40</td>'
        "</tr><tr><td>Night Owl</td><td>3</td><td>17</td></tr></table>",
        "csv/201-csv/3.html": "<table>{}</table>".format(
            "".join(f"<tr><td>{name}</td><td>{count}</td></tr>" for name, count in FERRIES)
        ),
    }


def _hitab():
    def node(row, column, *children):
        return {"row_index": row, "column_index": column, "children": list(children)}

    def region(*ends):
        return dict(zip(("first_row", "last_row", "first_column", "last_column"), ends, strict=True))

    def table(north):
        return {
            "title": "farms by region",
            "texts": [["region", "farms", ""], ["", "2011", "2016"], ["north", north, "1320"]],
            "merged_regions": [
                region(0, 0, 1, 4),
                region(0, 1, 0, 0),
                region(1, 1, 0, 1),
                region(5, 5, 0, 2),
            ],
            "top_root": node(-1, -1, node(0, 1, node(1, 1), node(1, 2))),
            "left_root": node(-1, -1, node(2, 0)),
            "top_header_rows_num": 3,
            "left_header_columns_num": 1,
        }

    asked = {"question": "how many farms had the north in 2011?", "aggregation": ["none"]}
    return {
        "data/train_samples.jsonl": [{"id": "a1", "table_id": "7", "answer": [1450.0], **asked}],
        "data/dev_samples.jsonl": [{"id": "b2", "table_id": "8_totto1-2", "answer": [0], **asked}],
        "data/tables/raw/7.json": table("1450"),
        "data/tables/raw/8_totto1-2.json": table("0"),
    }


def _tabmwp():
    blank = {"choices": None, "unit": None, "table_title": None}
    prices = {"question": "How much is the flour?", "answer": "3", "unit": "$"}
    plot = {"question": "Is 31 in the plot?", "answer": "no", "choices": ["yes", "no"]}
    return {
        "data/tabmwp/problems_train.json": {
            "1": blank | prices | {"table": "flour | $3 per pound\nsugar | $2 per pound"},
            "2": blank | plot | {"table": "Stem | Leaf \n2 | 1, 4\n3 | \n4 | 0", "table_title": "Laps"},
        },
        "data/tabmwp/problems_test.json": {"3": blank | prices | {"table": "flour | $3\nsalt | $1"}},
    }


def _tatqa():
    def asked(uid, question, answer, scale):
        return {"uid": uid, "question": question, "answer": answer, "scale": scale, "answer_from": "table"}

    rows = [["", "Year ended", ""], ["", "2019", "2018"], ["Rent", "$  41.5", "$  56.1"], ["Fees", "7", "9"]]
    paragraphs = [{"order": 2, "text": "Amounts are in millions."}, {"order": 1, "text": "Costs fell."}]
    questions = [
        asked("q1", "What is the change in rent?", -14.6, "million"),
        asked("q2", "Which years are shown?", ["2019", "2018"], ""),
        asked("q3", "How many costs rose?", "0", ""),
    ]
    report = {"table": {"uid": "t", "table": rows}, "paragraphs": paragraphs, "questions": questions}
    tested = {
        "table": {"table": rows[:3]},
        "questions": [asked("q4", "What was rent in 2019?", ["41.5"], "")],
    }
    return {
        "dataset_raw/tatqa_dataset_train.json": [report],
        "dataset_raw/tatqa_dataset_test_gold.json": [report | tested],
    }


def _tabfact():
    statements = [['the "big" race be win by ann', "bo finish 1st"], [1, 0], "river race"]
    return {
        "tokenized_data/train_examples.json": {
            "2-100-1.html.csv": statements,
            "1-200-4.html.csv": [["corrie cross 21 time", "aurora cross 2 time"], [1, 0], "ferry"],
        },
        "tokenized_data/val_examples.json": {"2-300-1.html.csv": [["cy finish 3rd"], [1], "hill race"]},
        "data/all_csv/2-300-1.html.csv": "rider#place\ncy#3\n",
        "data/all_csv/2-100-1.html.csv": 'rider#place#note\r\nann#1#"big , fast\r\nbo#2#-\r\n',
        "data/all_csv/1-200-4.html.csv": "".join("#".join(row).lower() + "\n" for row in FERRIES),
    }


def _infotabs():
    header = "annotater_id\ttable_id\thypothesis\tlabel\n"
    claims = ['"The ""Lamp"" has two hosts."\tE', "It began in 1990.\tC", "It won a prize.\tN"]
    return {
        "data/maindata/infotabs_train.tsv": header + "".join(f"GW1\tT1\t{claim}\n" for claim in claims),
        "data/maindata/infotabs_test_alpha2.tsv": header + "GW2\tT2\tThe tower is tall.\tE\n",
        "data/tables/json/T1.json": {"title": ["The Lamp"], "Hosts ": ["Ada", "Ben"], "Began": ["2004"]},
        "data/tables/json/T2.json": {"title": ["Old Tower"], "Height": ["310 m"]},
    }


def _fetaqa():
    record = {
        "feta_id": 41,
        "table_page_title": "Lake Regatta",
        "table_section_title": "Winners",
        "table_array": [["Year", "Crew"], ["2001", "Otters"], ["2002", "Herons"]],
        "question": "Who won in 2002?",
        "answer": "The Herons won the Lake Regatta in 2002.",
    }
    other = record | {"feta_id": 42, "table_array": [["Year", "Crew"], ["2002", "Herons"]]}
    return {"data/fetaQA-v1_train.jsonl": [record], "data/fetaQA-v1_dev.jsonl": [other]}


def _wikisql():
    def asked(question, column, aggregate, *conditions):
        sql = {"sel": column, "agg": aggregate, "conds": conditions}
        return {"phase": 1, "table_id": "1-5-1", "question": question, "sql": sql}

    table = {
        "id": "1-5-1",
        "page_title": "Harbour Cup",
        "header": ["Club", 'Crowd "est."', "Venue", "Venue"],
        "types": ["text", "real", "text", "text"],
        "rows": [
            ["O'Hara FC", "1,204", "Évora", "A"],
            ["Pilots", 950, "ÉVORA", "B"],
            ["Tugs", 88.0, "Faro", "B"],
        ],
    }
    return {
        "data/test.tables.jsonl": [table | {"rows": [["Divers", 70, "Sines", "C"]]}],
        "data/test.jsonl": [asked("Which club is there?", 0, 0)],
        "data/train.tables.jsonl": [table],
        "data/train.jsonl": [
            asked("Where did o'hara fc play?", 2, 0, [0, 0, "o'hara fc"]),
            asked("What is the total crowd at évora?", 1, 4, [2, 0, "évora"]),
            asked("How many clubs at B drew under 1,000?", 0, 3, [1, 2, "1,000"], [3, 0, "b"]),
            asked("What is the largest crowd at Porto?", 1, 1, [2, 0, "porto"]),
            asked("What is the average crowd?", 1, 5),
        ],
    }


def _spider():
    def asked(*pairs):
        return [{"db_id": "choir", "question": question, "query": query} for question, query in pairs]

    schema = """
        CREATE TABLE Singer (id INT, name TEXT, age REAL, town TEXT);
        INSERT INTO Singer VALUES (1, 'Ada', 31, 'Bath'), (2, 'Ben', 44.5, NULL), (3, 'Cy', 27, 'Bath');
        CREATE TABLE concert (singer INT, hall TEXT); INSERT INTO concert VALUES (1, 'Abbey');
    """
    return {
        "spider_data/database/choir/choir.sqlite": schema,
        "spider_data/test_database/choir/choir.sqlite": schema.replace("Ada", "Ida"),
        "spider_data/test.json": asked(("Who is singer 1?", "SELECT name FROM singer WHERE id = 1")),
        "spider_data/train_spider.json": asked(
            ("How many singers are there?", "SELECT count(*) FROM singer"),
            ("Give the names and ages from Bath.", 'SELECT name, age FROM SINGER WHERE town = "Bath"'),
            (
                "Who is above the mean age?",
                "SELECT name FROM singer WHERE age > (SELECT avg(age) FROM singer)",
            ),
            ("How many pairs are there?", "SELECT count(*) FROM singer JOIN concert"),
            ("List the towns.", "SELECT town FROM singer"),
            ("Remove the singers.", "DELETE FROM singer"),
        ),
    }
