"""How time and memory grow with a document's length, and whether reading all of it helps."""

from argparse import Namespace
from typing import Any

from .inference import load
from .measuring import load_rows, print_table, rouge_table, seconds, with_interval
from .processes import in_new_process, peak_megabytes

_SENTENCES = 6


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

    texts, references = [row["article"] for row in rows], [row["abstract"] for row in rows]
    summarize = load(long_documents="truncate")
    cut = summarize(texts, num_sentences=_SENTENCES, return_source=True)
    whole = summarize(texts, num_sentences=_SENTENCES, truncation=False)
    summaries = {
        f"LEAD-{_SENTENCES}": [[sentence["text"] for sentence in result["source"][:_SENTENCES]] for result in cut],
        "Truncated to 512 tokens": [[result["summary_text"]] for result in cut],
        "Windows": [[result["summary_text"]] for result in whole],
    }
    scores = {name: rouge_table(texts, references) for name, texts in summaries.items()}
    print_table(
        f"{len(rows)} whole PubMed articles, {_SENTENCES} sentences",
        ["", "ROUGE-1", "ROUGE-2", "ROUGE-L"],
        [
            *([name, *table.mean(0)] for name, table in scores.items()),
            ["Windows less truncated", *map(with_interval, (scores["Windows"] - scores["Truncated to 512 tokens"]).T)],
        ],
    )
