"""The formats that rows come in. `rows.read_rows` chooses among them."""
