"""One job of `ordersum summarize`: data to standard output, progress and problems to standard error."""

import os
import sys
import tempfile
from argparse import Namespace
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, closing
from itertools import islice

from tqdm import tqdm

from .claims import claim_file
from .details import detail_columns
from .flags import summarizer_for
from .inputs import Inputs, Record, Survey, find_inputs, listed, survey
from .origin import Origin
from .output import RESUMABLE, Output, format_by_name, is_packed
from .questions import Asked
from .reading_bar import reading_bar
from .resume import as_begun, carry_over
from .row_formats import ADDED, JsonLines, Result, RowFormat, Spreadsheet, encoded
from .terminal import tell
from .together import as_one
from .whole_formats import WRITERS, Writing
from .workers import in_processes, in_this_process

# A log file does not need ten bars a second.
_SECONDS_BETWEEN_LOGS = 30


def run_job(args: Namespace) -> int:
    questions = args.query if len(args.query or ()) > 1 else None
    args.query = questions or (args.query and args.query[0])
    _check_flags(args)
    args.format = {"md": "markdown"}.get(args.format, args.format) or format_by_name(args.output or "")
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as stack:
        inputs = find_inputs(args, scratch)
        has_rows = (inputs.tables or inputs.has_folder) and not args.together
        args.format = args.format or ("jsonl" if has_rows else "text")
        _check_format(args)
        can_resume = args.format in RESUMABLE and not args.together
        stack.enter_context(claim_file(args.output, args.overwrite, args.resume if can_resume else None))
        if args.together:
            inputs = Inputs([as_one(inputs, args)], has_folder=False)
        found = survey(inputs)
        taken = [args.prefix + name for name in ADDED if args.prefix + name in found.types]
        if questions:
            column = args.prefix * ("query" in found.types) + "query"
            taken += [column] * (column in found.types)
            inputs = Asked(inputs.parts, inputs.has_folder, questions, column)
            found = Survey(found.total * len(questions), found.types | {column: {str}})
        if taken and args.format not in ("text", "markdown", "html"):
            raise ValueError(f"The input already has {', '.join(taken)}. Choose another --prefix.")
        output = stack.enter_context(Output(args.output))
        origin = stack.enter_context(Origin(args, output)) if output.draft and can_resume else None
        return _Job(inputs, found, output, origin, args).run()


def _check_flags(args: Namespace) -> None:
    for name in ("dates", "date_column", "ordering_method", "orderer"):
        if getattr(args, name) and not args.together:
            raise ValueError(f"--{name} applies only with --together.")
    if args.together and (args.resume or (args.num_proc or 1) > 1):
        raise ValueError("--together makes one summary, so it goes with neither --resume nor --num_proc.")
    if args.together and args.query_column:
        raise ValueError("--together makes one summary, so it takes --query and no --query_column.")
    if args.query_column and isinstance(args.query, list):
        raise ValueError("--query_column gives each row its question, so it takes one --query, for the empty cells.")
    if args.orderer and not os.path.isfile(args.orderer):
        raise FileNotFoundError(f"There is no file {args.orderer}.")


def _check_format(args: Namespace) -> None:
    if args.resume and (not args.output or args.format not in RESUMABLE):
        raise ValueError("--resume needs an --output in JSON Lines, CSV or TSV.")
    if args.format == "parquet" and (not args.output or is_packed(args.output)):
        raise ValueError("Parquet needs an --output file, and is compressed already: name it .parquet.")


class _Job:
    def __init__(self, inputs: Inputs, found: Survey, output: Output, origin: Origin | None, args: Namespace) -> None:
        self.inputs, self.found, self.output, self.origin, self.args = inputs, found, output, origin, args
        self.is_many = found.total > 1 or bool(inputs.tables)
        self.rows = self.failures = 0
        self.languages = Counter[str]()
        self.details = detail_columns(inputs, found.types, args)

    def _publish(self, go_on: bool) -> None:
        if self.origin:
            self.origin.file.publish(go_on)
        self.output.publish(go_on)

    def run(self) -> int:
        args, output = self.args, self.output
        with closing(self._results()) as results:  # type: ignore[type-var]
            if args.format in RESUMABLE:
                self._write_rows(results)
            elif args.format == "parquet":
                from .parquet_format import write_parquet

                write_parquet(results, output.stream, self.inputs, self.found, args.prefix, self.details)
            else:
                for piece in WRITERS[args.format](results, Writing(args, self.is_many, self.details)):
                    output.write(encoded(piece))
        if output.draft and output.has_earlier and self.rows == self.failures and not args.resume:
            raise ValueError(f"Nothing could be summarized, so {args.output} is left as it was.")
        self._publish(go_on=False)
        if self.languages.keys() - {"en"} and not args.language:
            tally = ", ".join(f"{count:,} as {code}" for code, count in self.languages.most_common())
            tell(f"read {tally}; --language sets the language")
        if self.failures and self.is_many:
            tell(f"{self.failures:,} of {self.rows:,} could not be summarized")
        return 1 if self.failures else 0

    def _write_rows(self, results: Iterator[tuple[Record, Result]]) -> None:
        args, output = self.args, self.output
        form: RowFormat = JsonLines(args.prefix, self.details)
        if args.format != "jsonl":
            separator = "," if args.format == "csv" else "\t"
            form = Spreadsheet(args.prefix, self.details, list(self.found.types), separator, bool(output.draft))
        if args.resume and output.has_earlier:
            form = as_begun(args.output, form)
        output.write(form.header)
        if args.resume and output.has_earlier and self.origin:
            self.rows, self.failures = carry_over(args.output, form, iter(self.inputs), output, self.origin)
            tell(f"{args.output} has {self.rows:,} of {self.found.total:,} rows already")
        try:
            for record, result in results:
                row = form.row(record, result)
                if self.origin:
                    self.origin.add(self.rows - 1, record, row)
                output.write(row)
                if not record.problem:
                    self._publish(go_on=True)
        except KeyboardInterrupt as error:
            if args.output and (args.resume or not output.draft):
                error.add_note("The same command with --resume goes on from here.")
            raise

    def _results(self) -> Iterator[tuple[Record, Result]]:
        args, start, total = self.args, self.rows, self.found.total
        if start == total:
            return
        interval = 0.1 if sys.stderr.isatty() else _SECONDS_BETWEEN_LOGS
        with ExitStack() as stack:
            if args.num_proc:
                outcomes = in_processes(self.inputs, start, total, args)
            else:
                summarizer = summarizer_for(args)
                outcomes = in_this_process(self.inputs, start, summarizer, args)
                if not self.is_many:
                    stack.enter_context(reading_bar(summarizer, interval))
            stack.enter_context(closing(outcomes))  # type: ignore[type-var]
            options = {"mininterval": interval, "smoothing": 0.05, "disable": not self.is_many}
            bar = stack.enter_context(tqdm(desc="Summarizing", total=total, initial=start, unit="doc", **options))
            for record, (result, problem, digest) in zip(islice(self.inputs, start, None), outcomes, strict=True):
                self.rows += 1
                if problem:
                    self.failures += 1
                    tell(f"{record.label}: {problem}")
                else:
                    self.languages.update(result.get("languages") or [result["language"]])
                if args.together and not problem:
                    unheard = [record.columns["documents"][number] for number in result["left_out"]]
                    result["details"]["left_out"] = unheard
                    if unheard and result["sentences"]:
                        tell(f"nothing was taken from {listed(unheard)}")
                bar.update()
                yield record._replace(problem=problem, digest=digest), result
