"""How time and memory grow with a document's length."""

from argparse import Namespace
from typing import Any

from benchmarks.measuring import load_rows, print_table, seconds
from benchmarks.processes import in_new_process, peak_megabytes
from benchmarks.summarizers import load


def one_document(text: str) -> tuple[float, float, int]:
    summarize, results = load(), list[Any]()
    summarize(text[:5000])
    time = seconds(lambda: results.extend(summarize(text, return_source=True)))
    return time, peak_megabytes(), sum(sentence["score"] is not None for sentence in results[0]["source"])


def run(args: Namespace) -> None:
    rows = load_rows(args.data / "pubmed", args.split)
    words = " \n\n".join(row["article"] for row in rows).replace("\n", "\n ").split(" ")
    words = [word for word in words if word.strip()]
    measured = {
        count: in_new_process(one_document, " ".join(words[:count]))
        for count in (30_000, 300_000)
        if count <= len(words)
    }
    print_table(
        "One document of articles laid end to end",
        ["Words", "Sentences scored", "Time", "Ratio", "Peak memory"],
        (
            [f"{count:,}", f"{scored:,}", f"{time:.1f} s", f"{time / measured[30_000][0]:.1f}", f"{peak:.0f} MB"]
            for count, (time, peak, scored) in measured.items()
        ),
    )
