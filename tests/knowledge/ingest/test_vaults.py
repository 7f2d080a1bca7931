def test_a_vault_of_sources_is_an_ordinary_folder(project, ingest, library):
    project.write(
        "vault/Billing service.md",
        """
        ---
        aliases: [Tally, BS]
        ---
        ## Storage
        Invoices are kept in [[Databases/Postgres|the main database]] for seven years. ^keep

        ![[Retention#Rules]]

        Refunds go through [[Stripe#Refunds]] each night. %%Refunds were once manual.%%

        > [!warning] Month end
        > Exports pause on the last day.
        """,
    )
    project.write("vault/Retention.md", "Logs are deleted after thirty days.")
    project.write("vault/Untitled.md", "")
    project.write("vault/.obsidian/plugins/a/README.md", "This plugin sorts your notes.")
    project.write("vault/.trash/Old.md", "Logs are kept for ever.")
    assert set(ingest("vault")) == {
        "Invoices are kept in the main database for seven years.",
        "Refunds go through Stripe#Refunds each night.",
        "Month end: Exports pause on the last day.",
        "Logs are deleted after thirty days.",
    }
    pages = library.pages()
    assert pages["Logs are deleted after thirty days."].details == "Section: Retention"
    invoices = pages["Invoices are kept in the main database for seven years."]
    assert invoices.details == "Section: Billing service (Tally, BS) > Storage"
    assert ingest.ran.json["skipped"] == []


def test_the_base_itself_can_be_a_vault(kb, project):
    kb.page("cents", "Store cents", file="money/Integer cents", aliases=["Money rule"])
    project.write("knowledge/Untitled.md", "")
    project.write("knowledge/media/chart.png", b"\x89PNG")
    project.write("knowledge/.obsidian/app.json", "{}")
    links = "[[Integer cents]] [[money/Integer cents#Why|it]] [[money rule]] ![[chart.png|200]]"
    kb.page("prices", "Round prices last", f"{links} [[Untitled]] [[Nowhere]]")
    assert [(f["severity"], f["message"]) for f in kb.run("lint", "--json").json["findings"]] == [
        ("warning", "Untitled.md: This note is empty."),
        ("error", "prices.md: The link [[Nowhere]] names no page's id, file or alias."),
    ]
    assert kb.context("Round prices last")["problems"] == []
