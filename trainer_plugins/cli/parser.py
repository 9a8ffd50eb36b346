"""The command's flags. Each is accepted with hyphens or underscores, as in transformers' own scripts."""

from argparse import ArgumentParser, BooleanOptionalAction, RawDescriptionHelpFormatter
from typing import Any

from ordersum_hf.readers import formats

_TRAIN_EPILOG = """\
Also accepted, as flags or as keys of the recipe:
  every TrainingArguments setting   --output_dir, --learning_rate, --num_train_epochs, --bf16, --push_to_hub, ...
  the two phases                    --first_phase_steps, --second_phase_learning_rate, --head_learning_rate, ...
  every OrderSumConfig option       --freeze_encoder, --pooling, --sentence_layers, --summary_sizes, ...
--help_all lists them all, after loading the libraries. --debug shows the traceback of an error."""
_LANGUAGE_HELP = "a code such as de (default: identified for each document)"
_FORMATS = ("text", "jsonl", "json", "csv", "tsv", "parquet", "markdown", "md", "html")
_INPUT_FORMATS = (*formats.DOCUMENTS, *formats.TABLES)


def flag(parser: Any, name: str, **options: Any) -> None:
    parser.add_argument(*dict.fromkeys([f"--{name}", f"--{name.replace('_', '-')}"]), **options)


def build_parser() -> ArgumentParser:
    parser = ArgumentParser(prog="ordersum", description="Extractive summaries, in the order a writer would use.")
    commands = parser.add_subparsers(dest="command", required=True)

    def command(name: str, text: str, **options: Any) -> ArgumentParser:
        own = commands.add_parser(name, help=text, description=text, allow_abbrev=False, **options)
        if name != "train":
            flag(own, "debug", action="store_true", help="show the traceback of an error")
        return own

    _summarize(command("summarize", "Summarize files, folders or standard input."))
    _serve(command("serve", "Start a page to drop files on, and an HTTP API."))
    _label(command("label", "Have a language model pick the sentences of your documents, as rows to train on."))
    add_train_flags(
        command("train", "Train a model.", epilog=_TRAIN_EPILOG, formatter_class=RawDescriptionHelpFormatter)
    )
    _evaluate(command("evaluate", "Measure a model on summaries, picks or questions, beside simple baselines."))
    _convert(command("convert", "Turn the OrderSum authors' Lightning checkpoint into a model folder."))
    _train_orderer(command("train-orderer", "Train the many-document orderer on your own clusters."))
    return parser


def _model(parser: ArgumentParser) -> None:
    flag(parser, "model", default="tiny", help="a folder, a Hub id or a shipped checkpoint (default: tiny)")
    flag(parser, "trust_remote_code", action="store_true", help="run the encoder's own code, if it has any")
    flag(parser, "device", help="cpu, cuda, cuda:1, ...")


def _model_and_length(parser: ArgumentParser) -> None:
    _model(parser)
    flag(parser, "batch_size", type=int, help="windows to encode at once (default: 8)")
    flag(parser, "num_sentences", type=int, help="exactly this many sentences")
    flag(parser, "ratio", type=float, help="this share of the sentences")
    flag(parser, "max_words", type=int, help="at most this many words")
    flag(parser, "max_tokens", type=int, help="fill this many tokens, and never more")
    flag(parser, "budget_tokenizer", help="a Hub id or a folder: count tokens with this, not with the model's own")
    flag(parser, "min_score", type=float, help="leave out sentences that score under this; 0 fills the budget")
    flag(parser, "max_length", type=int, help="at most this many tokens")
    flag(parser, "min_length", type=int, help="at least this many tokens")
    flag(parser, "block_trigrams", action=BooleanOptionalAction, help="keep out sentences that repeat three words")
    flag(parser, "truncation", action=BooleanOptionalAction, help="whether a model that can truncate does so")
    flag(parser, "language", help=_LANGUAGE_HELP)


def _files(parser: ArgumentParser) -> None:
    flag(parser, "text_column", help="needed only where the name is unusual")
    flag(parser, "encoding", default="utf-8-sig", help="of text files (default: UTF-8)")


def _overwrite(parser: ArgumentParser) -> None:
    flag(parser, "overwrite", action="store_true", help="replace an output that exists, unless it is an input")


def _summarize(parser: ArgumentParser) -> None:
    parser.add_argument(
        "files",
        nargs="*",
        help="folders, text, Markdown, HTML, PDF, Word, mail, subtitles or tables; - or none for standard input",
    )
    flag(parser, "query", action="append", help="keep what answers this, best with --model query; may be repeated")
    flag(parser, "query_column", help="a table's column with each row's own query")
    flag(parser, "keep", action="append", metavar="TEXT", help="a sentence that holds this stays; may be repeated")
    flag(parser, "by", choices=("section",), help="a digest: the outline, with each part's key sentences")
    flag(parser, "in_context", action=BooleanOptionalAction, help="show headings and gaps (default: with a query)")
    _model_and_length(parser)
    _files(parser)
    flag(parser, "sentence_split", choices=("sentences", "lines"), help="lines: each line is one turn")
    flag(parser, "order", choices=("model", "document", "score"))
    flag(parser, "input_format", choices=_INPUT_FORMATS)
    flag(parser, "format", choices=_FORMATS, help="default: by --output's suffix; else jsonl for tables and folders")
    parser.add_argument("-o", "--output", help="a file to write in place of standard output")
    flag(parser, "resume", action="store_true", help="go on after the last whole row of --output")
    _overwrite(parser)
    flag(parser, "num_proc", type=int, help="this many processes, each on one core or GPU")
    flag(parser, "prefix", default="summary_", help="of the added columns (default: summary_)")
    flag(parser, "together", action="store_true", help="make one summary of all the files or rows")
    flag(parser, "dates", nargs="+", help="with --together: a date for each file, or - for none")
    flag(parser, "date_column", help="with --together: the rows' dates (default: a column named date)")
    flag(parser, "ordering_method", help="with --together: auto, pairwise, iagl, agl, chronological, topical, ...")
    flag(parser, "orderer", help="with --together: a file from train-orderer")


def _serve(parser: ArgumentParser) -> None:
    flag(parser, "host", default="127.0.0.1", help="the address to listen on; any but loopback needs ORDERSUM_TOKEN")
    flag(parser, "port", type=int, default=7860, help="default: 7860; 0 takes a free one")
    flag(parser, "allowed_host", action="append", help="a name to answer as, such as *.example.org; may be repeated")
    flag(parser, "no_token", action="store_true", help="let anyone in, as a public Space does")
    _model(parser)


def _label(parser: ArgumentParser) -> None:
    parser.add_argument("files", nargs="*", help="whatever summarize takes")
    flag(parser, "teacher", required=True, help="the model's name on the server; or a transformers model or its folder")
    flag(
        parser, "base_url", help="of a server with the OpenAI chat protocol; its key is read from ORDERSUM_TEACHER_KEY"
    )
    flag(parser, "instruction", help='what to pick, such as "the fault and the fix" (default: a general summary)')
    parser.add_argument("-o", "--output", help="the .jsonl file to write")
    flag(parser, "dry_run", action="store_true", help="say how much would be sent, and stop")
    flag(parser, "max_documents", type=int, help="label only the first so many")
    flag(parser, "resume", action="store_true", help="keep the rows of --output, and label only what it lacks")
    _overwrite(parser)
    flag(parser, "concurrency", type=int, default=4, help="requests at a time (default: 4)")
    flag(parser, "context_tokens", type=int, default=4096, help="the teacher's context (default: 4096)")
    flag(parser, "timeout", type=float, default=300, help="seconds to wait for a reply (default: 300)")
    flag(parser, "device", help="for a transformers model: cpu, cuda, cuda:1, ...")
    _files(parser)
    flag(parser, "input_format", choices=_INPUT_FORMATS)
    flag(parser, "language", help=_LANGUAGE_HELP)
    flag(parser, "sentence_split", choices=("sentences", "lines"), help="lines: each line is one turn")


def _dataset(parser: ArgumentParser) -> None:
    flag(parser, "dataset_name", help="a Hub dataset, a folder or a file")
    flag(parser, "dataset_config_name", help="its configuration")


def add_train_flags(parser: ArgumentParser) -> None:
    parser.add_argument("recipe", nargs="?", help="a YAML file of settings, given first; flags override it")
    flag(parser, "encoder", help="start a new model on this encoder")
    flag(
        parser, "preset", help="auto reads sizes from the data; cnn_dailymail, xsum, wikihow and pubmed are the paper's"
    )
    flag(parser, "head_from", help="with --encoder: start the head from this checkpoint's")
    flag(parser, "trust_remote_code", action="store_true", help="run the encoder's own code, if it has any")
    flag(parser, "attn_implementation", help="the encoder's, such as sdpa; eager trains faster in bf16 on a CPU")
    flag(parser, "model", help="or go on from this checkpoint (default: tiny, or with --lora small)")
    _dataset(parser)
    flag(parser, "local_data", help="a folder with the datasets that the recipe's `local` section names")
    flag(parser, "train_split", default="train")
    flag(parser, "validation_split", help="default: validation, if there is one")
    flag(parser, "train_file", help="CSV, TSV, JSON Lines or Parquet")
    flag(parser, "validation_file")
    flag(
        parser, "held_out", type=float, help="the share of rows to compare the result on (default: 0.2, with no recipe)"
    )
    _files(parser)
    flag(parser, "summary_column", help="needed only where the name is unusual")
    flag(parser, "num_proc", type=int, help="processes that prepare the data (default: 1)")
    flag(parser, "max_train_samples", type=int)
    flag(parser, "max_eval_samples", type=int)
    flag(parser, "streaming", action="store_true", help="read the training data as it is needed; needs --max_steps")
    flag(parser, "lora", action="store_true", help="train a LoRA adapter and the head")
    flag(parser, "lora_rank", type=int, default=8)
    flag(parser, "lora_layers", type=int, help="adapt only this many of the encoder's last layers")
    flag(parser, "early_stopping_patience", type=int, help="evaluations without a gain before stopping")
    flag(parser, "head_only", action="store_true", help="save the head alone; needs a frozen encoder")
    flag(parser, "license", help="for the model card")
    _overwrite(parser)


def _evaluate(parser: ArgumentParser) -> None:
    _dataset(parser)
    flag(parser, "dataset_split", help="default: validation")
    flag(parser, "rows", default=":", help="START:STOP, counted from 0, without STOP")
    _model_and_length(parser)
    _files(parser)
    flag(parser, "summary_column", help="needed only where the name is unusual")
    flag(parser, "sentence_split", choices=("sentences", "lines"), help="lines: each line is one turn")
    flag(parser, "oracle", action="store_true", help="add the ORACLE and Ordered ORACLE")
    flag(
        parser,
        "cache_vectors",
        nargs="?",
        const="",
        metavar="FOLDER",
        help="keep the encoder's output, as training does",
    )
    flag(parser, "vector_cache_gb", type=float, help="with --cache_vectors: the most gigabytes to keep (default: 20)")
    flag(parser, "json", action="store_true", help="print JSON in place of the table")


def _convert(parser: ArgumentParser) -> None:
    parser.add_argument("checkpoint", help="the .ckpt file")
    parser.add_argument("output_dir")
    _overwrite(parser)
    flag(parser, "encoder", required=True, help="the model it was trained from; only its config and tokenizer are read")
    flag(parser, "preset", default="cnn_dailymail", help="cnn_dailymail (default), xsum, wikihow or pubmed")
    flag(parser, "window_size", type=int, default=512, help="the input length it was trained at (default: 512)")
    flag(parser, "reranker", default="ordersum", choices=("ordersum", "colo", "none"), help="none: an extractor alone")


def _train_orderer(parser: ArgumentParser) -> None:
    parser.add_argument("datasets", nargs="+", help="files, folders or Hub datasets with documents and summaries")
    parser.add_argument("-o", "--output", required=True, help="the safetensors file to write")
    _overwrite(parser)
    flag(parser, "dataset_split", default="train", help="of folders and Hub datasets (default: train)")
    flag(parser, "similarity", default="lexical", choices=("lexical", "encoder"))
    flag(parser, "language", help=_LANGUAGE_HELP)
    flag(parser, "encoding", default="utf-8-sig", help="of text files (default: UTF-8)")
    flag(parser, "seed", type=int, default=0)
