"""`ordersum serve`."""

from argparse import Namespace


def run(args: Namespace) -> int:
    try:
        from ordersum_hf.serve.app import serve
    except ModuleNotFoundError as error:
        raise ValueError(f'It needs the [serve] extra, for {error.name}: pip install "ordersum-hf[serve]"') from None
    names = ("host", "port", "no_token", "device", "trust_remote_code")
    serve(args.model, allowed_hosts=args.allowed_host or (), **{name: getattr(args, name) for name in names})
    return 0
