from anchorqa.plan.internals import Invocation

TEMPLATES = HOME / "workflow" / "report"


localrules:
    report_page,


rule report_page:
    input:
        ensemble=[paths.ensemble(), paths.ensemble(suffix=".parquet")],
        read=lambda w: plan.ensembles.report_inputs(w.name, w.dev),
        citations=paths.answers(suffix=".parquet"),
        closed_book=lambda w: plan.ensembles.closed_book_answers(w.name, w.dev, Invocation(workflow).targets),
        templates=[str(TEMPLATES / name) for name in ("page.html", "page.css", "page.js", "question.js")],
    output:
        report(paths.report(), caption=str(TEMPLATES / "caption.rst"), category="Reports"),
    log:
        log_of(paths.report()),
    params:
        settings=lambda w: plan.ensembles.report_settings(w.name, w.dev),
        code=code("report.page"),
        templates=Untracked(str(TEMPLATES)),
    shell:
        reusable(
            "report.page",
            results="results",
            logs="logs",
            templates="params.templates",
            closed_book="input.closed_book",
            output="output",
            reads=["input"],
        )


rule answers:
    input:
        ensemble=[paths.ensemble(), paths.ensemble(suffix=".parquet")],
        read=lambda w: plan.ensembles.report_inputs(w.name, w.dev),
        judge=lambda w: plan.ensembles.judge_model(w.name, w.dev),
    output:
        csv=paths.answers(),
        citations=paths.answers(suffix=".parquet"),
    log:
        log_of(paths.answers()),
    threads: 2
    resources:
        mem_mb=growing(3000),
        runtime=growing(60),
    params:
        settings=lambda w: settings(name=w.dev + w.name),
        code=code("report.answers"),
    shell:
        reusable("report.answers", results="results", output="output.csv", reads=["input"])
