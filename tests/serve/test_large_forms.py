import json


def test_a_form_field_may_be_as_large_as_the_request(server):
    reply = server.post("read", ("a.csv", b"Item,Kg\nFig,4\n"), edits=f"[{' ' * 2_000_000}]")

    assert reply.status_code == 200


def test_more_edits_than_the_limit_are_refused(server):
    def read(count):
        edits = json.dumps([{"table": "a", "row": 2, "column": 2, "text": "5"}] * count)
        return server.post("read", ("a.csv", b"Item,Kg\nFig,4\n"), to="csv", edits=edits)

    assert read(1000).text == "Item,Kg\nFig,5\n"
    assert read(1001).status_code == 400
    assert "at most 1000" in read(1001).json()["error"]["message"]
