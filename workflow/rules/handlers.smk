from kvote.flow.handlers import report_failures, start_run


onstart:
    try:
        start_run()
    except InputError as error:
        raise WorkflowError(str(error)) from None


onerror:
    report_failures(INDEX_ENTRIES, ALL_PAPER_RUNS)
