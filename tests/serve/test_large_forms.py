def test_a_form_field_may_be_as_large_as_the_request(server):
    reply = server.post("read", ("a.csv", b"Item,Kg\nFig,4\n"), edits=f"[{' ' * 2_000_000}]")

    assert reply.status_code == 200
