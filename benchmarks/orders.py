"""How many everyday edits, merges and charts does a model get right?

    python benchmarks/orders.py [--model NAME] [--base-url URL] [--limit N]

Each request has a model-labelled program. A table counts if it equals that program's, cell for cell, and a
chart if it plots the same values.
"""

import argparse
import io

from PIL import Image

from gridsight.models import open_model
from gridsight.solve import Answer, Problem, rerun, solve
from gridsight.table import Document, formats

TABLES = {
    "invoices": """Invoice,Customer,Date,Amount,Status
A-101,Northgate Ltd,2024-02-03,"$1,250.00",paid
A-102,Pine & Co,2024-02-17,$480.50,open
A-103,Northgate Ltd,2024-03-09,$95.00,overdue
A-104,Okafor Studio,2024-04-21,"$2,300.00",open
A-105,Pine & Co,2024-05-02,$610.00,cancelled""",
    "customers": """Customer,Country
Northgate Ltd,UK
Okafor Studio,Nigeria
Vela SA,Spain""",
    "marks": """Student,Class,Maths,English,Absences
Mia Lund,7A,82,74,2
Omar Said,7B,67,88,0
Lea Braun,7A,91,,5
Tom Reid,7B,45,59,11
Omar Said,7B,67,88,0""",
    "trips": """Driver,Van,Km,Fuel (l)
Ivo,Blue,320,28.5
Jun,Red,150,14.0
Kit,Blue,410,39.0""",
    "more trips": """Driver,Van,Km,Fuel (l)
Lou,Red,90,8.5""",
}
ORDERS = [
    ("invoices", "Mark invoice A-102 as paid", 'set_cells("Status", "paid", "A-102")'),
    ("invoices", "get rid of the cancelled ones", 'delete_rows("cancelled")'),
    ("invoices", "Please change the amount on A-103 to $105", 'set_cells("Amount", 105, "A-103")'),
    ("invoices", "Sort the invoices from largest to smallest amount", 'sort_rows("Amount", descending=True)'),
    ("invoices", "Keep only invoices over $500", "keep_rows(df.Amount > 500)"),
    ("invoices", "Delete everything dated before 2024-03-01", 'keep_rows(df.Date >= "2024-03-01")'),
    ("invoices", "Add a Tax column at 19% of the amount", 'add_column("Tax", df.Amount * 0.19)'),
    ("invoices", "Take 10% off all open invoices", 'set_cells("Amount", df.Amount * 0.9, "open")'),
    ("invoices", "I don't need the date column", 'drop_columns("Date")'),
    ("invoices", "Rename the Customer column to Client", 'rename_column("Customer", "Client")'),
    ("invoices", "Pie chart of the amounts per customer", 'chart("pie", "Customer", "Amount")'),
    ("invoices", "Graph the amount over time", 'chart("line", "Date", "Amount")'),
    (
        "invoices,customers",
        "Add each customer's country to the invoices",
        'merge("invoices", "customers", how="left")',
    ),
    (
        "invoices,customers",
        "Join these on customer, dropping rows without a match",
        'merge("invoices", "customers", how="inner")',
    ),
    ("invoices,customers", "merge both tables", 'merge("invoices", "customers")'),
    ("marks", "Remove the duplicates", "drop_duplicates()"),
    ("marks", "Lea's English mark should be 79", 'set_cells("English", 79, "Lea")'),
    ("marks", "Set Tom's maths to 52", 'set_cells("Maths", 52, "Tom")'),
    ("marks", "Add 3 points to Maths for class 7B", 'set_cells("Maths", df.Maths + 3, "7B")'),
    (
        "marks",
        "Add a column Total with the sum of maths and english",
        'add_column("Total", df.Maths + df.English)',
    ),
    (
        "marks",
        "Create a column Mean with the average of Maths and English",
        'add_column("Mean", (df.Maths + df.English) / 2)',
    ),
    ("marks", "Drop students with 10 or more absences", "delete_rows(df.Absences >= 10)"),
    ("marks", "Remove students who have no English mark", 'delete_rows("Lea")'),
    ("marks", "Show a bar chart of average maths by class", 'chart("bar", "Class", "Maths", how="mean")'),
    (
        "trips",
        "Add a row: Max, Green, 205, 19.5",
        'add_row({"Driver": "Max", "Van": "Green", "Km": 205, "Fuel": 19.5})',
    ),
    (
        "trips",
        "Add a column called Economy with km per litre of fuel",
        'add_column("Economy", df.Km / df["Fuel (l)"])',
    ),
    ("trips", "Change Blue to Navy", 'replace_text("Blue", "Navy")'),
    ("trips", "order by km", 'sort_rows("Km")'),
    ("trips", "Plot the km for each driver", 'chart("bar", "Driver", "Km")'),
    ("trips,more trips", "Combine the two files into one list", 'stack("trips", "more trips")'),
]


def outcome(answer: Answer) -> object:
    if answer.chart:
        return Image.open(io.BytesIO(answer.chart)).info["Plotted"]
    return answer.table and answer.table.rows()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model")
    parser.add_argument("--base-url")
    parser.add_argument("--limit", type=int)
    options = parser.parse_args()
    model, orders = open_model(options.model, base_url=options.base_url), ORDERS[: options.limit]
    right = wrong_yet_confident = 0
    for names, request, program in orders:
        documents = [
            Document(tuple(formats.parse(TABLES[name], "csv")), name=name) for name in names.split(",")
        ]
        problem = Problem(request, documents)
        answer, gold = solve(problem, model), outcome(rerun(problem, program))
        if gold and outcome(answer) == gold:
            right += 1
        else:
            wrong_yet_confident += answer.confident
            print(f"{request}\n    {answer.code or answer.reason} {'' if answer.confident else '(not sure)'}")
    print(
        f"{right} of {len(orders)} right, and {wrong_yet_confident} wrong yet confident, with {model.name}."
    )


if __name__ == "__main__":
    main()
