"""Whether reading all of a long article helps: windows against truncation and the lead."""

from argparse import Namespace

from benchmarks.measuring import load_rows, print_table, rouge_table, with_interval
from benchmarks.summarizers import load, with_cache

_SENTENCES = 6


def run(args: Namespace) -> None:
    rows = load_rows(args.data / "pubmed", args.split)
    texts, references = [row["article"] for row in rows], [row["abstract"] for row in rows]
    summarize = with_cache(load(long_documents="truncate"))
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
