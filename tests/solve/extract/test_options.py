import assay

SCHEMA = {"type": "object", "properties": {"due": {"type": "string", "format": "date"}}}


def test_an_option_is_kept_even_where_other_tasks_have_it_by_default(project):
    project.write("in/a.txt", "Due: 03/04/2025")
    usual = assay.extraction_job("in", schema=SCHEMA).options
    named = assay.extraction_job("in", schema=SCHEMA, strategy="escalate", max_tries=20).options
    assert (usual.strategy, usual.max_tries) == ("direct", 4)
    assert (named.strategy, named.max_tries) == ("escalate", 20)


def test_checking_a_job_sees_the_inputs_that_running_it_does(extractor, project):
    project.write("in/a.txt", "Due: 03/04/2025")
    job = assay.extraction_job("in", schema=SCHEMA, model="openai:fake", dates="day-first")
    assert [row["values"] for row in job.run().rows()] == [{"due": "2025-04-03"}]
    assert job.check().so_far.accepted == 1
