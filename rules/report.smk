from anchorqa.plan.internals import Invocation
from anchorqa.plan.models import MODEL_THREADS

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
        own_columns=lambda w: paths.own_columns(
            plan.ensembles.dataset(w.name), plan.ensembles.split(w.name, w.dev)
        ),
        verifier=lambda w: plan.ensembles.verifier_models(w.name, w.dev),
        reader=lambda w: [it.model for it in plan.ensembles.verifying_readers(w.name) if it.model][:1],
    output:
        csv=paths.answers(),
        citations=paths.answers(suffix=".parquet"),
    log:
        log_of(paths.answers()),
    threads: MODEL_THREADS
    resources:
        gpu=1,
        mem_mb=by_input("reader", base=3000, per_gb=800),
        runtime=growing(60),
    params:
        settings=lambda w: settings(name=w.dev + w.name),
        code=lambda w: plan.ensembles.answers_code(w.name),
        hardware=Untracked(settings(cfg.hardware)),
    shell:
        reusable(
            "report.answers",
            results="results",
            output="output.csv",
            hardware="params.hardware",
            reads=["input"],
        )
