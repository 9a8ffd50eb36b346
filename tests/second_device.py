"""A simulated second device, so that a tensor left on the CPU fails without a GPU. It proves placement and no more.

Its tensors hold CPU data. As on a GPU, an operation refuses to mix them with the CPU's, unless those are scalars or
indices. As on Apple's MPS, there is no float64. Registering it cannot be undone, so it is for a process of its own.
"""

import torch
from torch.utils._pytree import tree_leaves, tree_map
from torch.utils.backend_registration import _setup_privateuseone_for_python_backend

NAME = "second"
aten = torch.ops.aten
_COPIES = (aten.copy_, aten._to_copy)
_INDEXING = (aten.index, aten.index_put, aten.index_put_, aten._index_put_impl_)
_LIBRARIES = []


class OnDevice(torch.Tensor):
    __torch_function__ = torch._C._disabled_torch_function_impl

    @staticmethod
    def __new__(cls, held):
        if held.dtype == torch.float64:
            raise TypeError("The second device has no float64.")
        layout = {"strides": held.stride(), "storage_offset": held.storage_offset(), "dtype": held.dtype}
        tensor = torch.Tensor._make_wrapper_subclass(cls, held.shape, device=f"{NAME}:0", **layout)
        tensor.held = held
        return tensor

    def __repr__(self):
        return f"OnDevice({self.held})"

    def tolist(self):
        return self.held.tolist()

    @classmethod
    def __torch_dispatch__(cls, operation, types, args=(), kwargs=None):
        return _run(operation, *args, **kwargs or {})


def _check(operation, args, kwargs):
    if operation.overloadpacket in _COPIES:
        if kwargs.get("non_blocking") or any(arg is True for arg in args):
            raise RuntimeError("A copy that does not block may outlive its source.")
        return
    placed = [args[0], *args[2:]] if operation.overloadpacket in _INDEXING else [args, kwargs]
    if any(torch.is_tensor(leaf) and not isinstance(leaf, OnDevice) and leaf.dim() for leaf in tree_leaves(placed)):
        raise RuntimeError(f"{operation} expected all tensors to be on the same device.")


def _run(operation, *args, **kwargs):
    target = kwargs.get("device")
    if target is None or operation.overloadpacket in _COPIES:
        _check(operation, args, kwargs)
    given = {id(getattr(leaf, "held", leaf)): leaf for leaf in tree_leaves((args, kwargs)) if torch.is_tensor(leaf)}
    args, kwargs = tree_map(lambda leaf: getattr(leaf, "held", leaf), (args, kwargs))
    result = operation(*args, **kwargs | ({"device": torch.device("cpu")} if target else {}))
    if target is not None and torch.device(target).type == "cpu":
        return result

    def placed(leaf):
        if not torch.is_tensor(leaf):
            return leaf
        return given[id(leaf)] if operation._schema.is_mutable and id(leaf) in given else OnDevice(leaf)

    return tree_map(placed, result)


def _copy_from(source, target, non_blocking=False):
    getattr(target, "held", target).copy_(getattr(source, "held", source))
    return target


def register():
    _setup_privateuseone_for_python_backend(NAME)
    torch.accelerator.empty_cache = lambda: None  # It has no allocator.
    getattr(torch, NAME).get_amp_supported_dtype = lambda: [torch.bfloat16, torch.float16]
    library = torch.library.Library("aten", "IMPL")
    # These make a tensor from nothing, so no tensor's `__torch_dispatch__` sees them.
    makers = (aten.empty.memory_format, aten.empty_strided.default, aten.eye.default, aten.eye.m)
    for maker in (*makers, aten.arange.default, aten.arange.start, aten.arange.start_step):
        library.impl(maker, lambda *args, maker=maker, **kwargs: _run(maker, *args, **kwargs), "PrivateUse1")
    library.impl("_copy_from", _copy_from, "PrivateUse1")
    _LIBRARIES.append(library)
