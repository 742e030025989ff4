"""What differs between the frameworks whose arrays go in and out.

torch and CuPy have a current stream, and allocators that reuse memory in its order. A call queues its work
there and makes its results with their allocators, as one of their own operations does. So it needs no event
and no wait, and can be captured in a graph.

Any other framework, JAX included, hands over its arrays for the legacy default stream. DLPack cannot tell it
when we have finished reading them, so the call waits for its work before it lets go of them.

None is imported here: whoever has such an array has imported its framework.
"""

import functools
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable
from types import ModuleType
from typing import Any, TypeAlias, TypeVar

import numpy as np
import numpy.typing as npt

from warpmatch import _dlpack, _native
from warpmatch._array import Array
from warpmatch._native import View
from warpmatch._session import run

AnyArray: TypeAlias = Any  # an array of NumPy, torch, CuPy or JAX, an Array, or another that speaks DLPack
Shape: TypeAlias = tuple[int, ...]
T = TypeVar("T")


def item_type_of(type_name: str) -> tuple[int, int, int]:
    """DLPack's description of one of NumPy's integers or floats."""
    dtype = np.dtype(type_name)
    return "iuf".index(dtype.kind), 8 * dtype.itemsize, 1


class Framework(ABC):
    """The methods take arrays that `adopt` or `adopt_output` returned. Those have a dtype and can reshape."""

    name: str
    usual_index_type = "int64"

    def adopt(self, x: AnyArray) -> AnyArray:
        """Returns the form of an input that the other methods take."""
        return x

    def adopt_keys(self, x: AnyArray) -> AnyArray:
        return self.adopt(x)

    def adopt_output(self, out: AnyArray) -> AnyArray:
        """As `adopt`, for an array that is about to be written, and so without a copy."""
        return self.adopt(out)

    @abstractmethod
    def view(self, array: AnyArray) -> View: ...

    @abstractmethod
    def empty(self, like: AnyArray, shape: Shape, type_name: str | None) -> AnyArray:
        """Makes a contiguous array on the device of `like`, of its type unless another is named."""

    @abstractmethod
    def upload(self, source: npt.NDArray[Any], like: AnyArray) -> AnyArray:
        """Puts a contiguous NumPy array on the device of `like`."""

    @abstractmethod
    def join(self, arrays: list[AnyArray]) -> AnyArray:
        """Puts arrays of one type and device end to end, along their first axis."""

    def refuse_gradient(self, array: AnyArray) -> None:  # noqa: B027
        """Raises if a copy of the array's items would have to carry a gradient."""

    def release_cache(self, like: AnyArray) -> bool:
        """Frees the memory that the framework holds unused on the card of `like`, and says if it could."""
        return False

    def persist(self, like: AnyArray, call: Callable[..., T], *arguments: Any) -> T:
        """Calls the library. A call that runs out of memory has changed nothing, so it may be tried again."""
        try:
            return call(*arguments)
        except MemoryError:
            if not self.release_cache(like):
                raise
            return call(*arguments)

    def stream(self, like: AnyArray) -> int:
        """The cudaStream_t for work on the device of `like`."""
        return 0

    def finish(self, like: AnyArray) -> None:  # noqa: B027
        """Follows the queueing of work on the device of `like`."""

    def present(self, made: AnyArray, given: AnyArray) -> AnyArray:
        """Turns an array from `empty` into a result for a caller who gave `given`."""
        return made

    def receive(self, made: Array, given: AnyArray) -> AnyArray:
        """As `present`, for an array that the library made. It is not copied."""
        return self.present(made, given)


class NumPy(Framework):
    name = "NumPy"

    def adopt(self, x: AnyArray) -> AnyArray:
        return _dlpack.as_ndarray(x)

    def adopt_keys(self, x: AnyArray) -> AnyArray:
        return _dlpack.as_numbers(x)

    def adopt_output(self, out: AnyArray) -> AnyArray:
        if not isinstance(out, np.ndarray):
            raise TypeError(f"out must be an array, not {type(out).__name__}")
        if not out.flags.aligned and _dlpack.is_number(out.dtype):
            raise ValueError("out is not aligned to the size of its items")
        return self.adopt(out)

    def view(self, array: AnyArray) -> View:
        return _dlpack.view_of_ndarray(array)

    def empty(self, like: AnyArray, shape: Shape, type_name: str | None) -> AnyArray:
        return np.empty(shape, type_name or like.dtype)

    def upload(self, source: npt.NDArray[Any], like: AnyArray) -> AnyArray:
        return source

    def join(self, arrays: list[AnyArray]) -> AnyArray:
        return np.concatenate(arrays)

    def receive(self, made: Array, given: AnyArray) -> AnyArray:
        return np.asarray(made)


class Torch(Framework):
    name = "torch"

    def __init__(self, torch: ModuleType) -> None:
        self._torch = torch
        self._export = torch.utils.dlpack.to_dlpack  # __dlpack__ without its stream logic, and far quicker

        # The first is what Triton launches with. It makes no Stream object, which takes microseconds.
        self._stream_of = getattr(torch._C, "_cuda_getCurrentRawStream", None) or (
            lambda card: torch.cuda.current_stream(card).cuda_stream
        )

    def adopt(self, x: AnyArray) -> AnyArray:
        if x.layout is not self._torch.strided or x.is_nested or x.is_quantized:
            raise TypeError("sparse, nested and quantized tensors are not supported")
        if not (x.is_cuda or x.is_cpu):
            raise ValueError(f"the tensor is on {x.device}; move it to cpu or cuda")
        return x.resolve_conj().resolve_neg() if x.is_neg() or x.is_conj() else x  # DLPack has no such bits

    def adopt_output(self, out: AnyArray) -> AnyArray:
        self.refuse_gradient(out)
        if self.adopt(out) is not out:
            raise ValueError("out is a conjugated or negated view")
        self._torch.autograd.graph.increment_version(out)  # so autograd notices if it saved the old items
        return out

    def release_cache(self, like: AnyArray) -> bool:
        if not like.is_cuda or self._torch.cuda.is_current_stream_capturing():
            return False
        self._torch.cuda.empty_cache()
        return True

    def refuse_gradient(self, array: AnyArray) -> None:
        if array.requires_grad and self._torch.is_grad_enabled():
            raise ValueError("the tensor's gradient would be lost; detach() it, or sort with warpmatch.torch")

    def view(self, array: AnyArray) -> View:
        return View(self._export(array))

    def empty(self, like: AnyArray, shape: Shape, type_name: str | None) -> AnyArray:
        if type_name:
            return like.new_empty(shape, dtype=getattr(self._torch, type_name))
        return like.new_empty(shape)

    def upload(self, source: npt.NDArray[Any], like: AnyArray) -> AnyArray:
        return self._torch.tensor(source, device=like.device)

    def join(self, arrays: list[AnyArray]) -> AnyArray:
        return self._torch.cat(arrays)

    def stream(self, like: AnyArray) -> int:
        return int(self._stream_of(like.get_device())) if like.is_cuda else 0

    def receive(self, made: Array, given: AnyArray) -> AnyArray:
        if 0 in made.shape:  # it has no address to hand over
            return self.empty(given, made.shape, made.dtype)
        return self._torch.from_dlpack(made._view.export(False, False))


class CuPy(Framework):
    name = "CuPy"

    def __init__(self, cupy: ModuleType) -> None:
        self._cupy = cupy

    def view(self, array: AnyArray) -> View:
        return View(array.__dlpack__(stream=_dlpack.NO_ORDERING))

    def empty(self, like: AnyArray, shape: Shape, type_name: str | None) -> AnyArray:
        with like.device:
            return self._cupy.empty(shape, type_name or like.dtype)

    def upload(self, source: npt.NDArray[Any], like: AnyArray) -> AnyArray:
        with like.device:
            return self._cupy.asarray(source)

    def join(self, arrays: list[AnyArray]) -> AnyArray:
        with arrays[0].device:
            return self._cupy.concatenate(arrays)

    def stream(self, like: AnyArray) -> int:
        return int(self._cupy.cuda.get_current_stream(like.device.id).ptr)

    def receive(self, made: Array, given: AnyArray) -> AnyArray:
        if 0 in made.shape:  # it has no address to hand over
            return self.empty(given, made.shape, made.dtype)
        with given.device:
            return self._cupy.from_dlpack(made)

    def release_cache(self, like: AnyArray) -> bool:
        with like.device:
            if self._cupy.cuda.get_current_stream().is_capturing():
                return False
            self._cupy.get_default_memory_pool().free_all_blocks()
        return True


class Producer(Framework):
    """Whatever else speaks DLPack. Results are of its own type if it follows the array API, else Arrays."""

    name = "DLPack"

    def adopt(self, x: AnyArray) -> AnyArray:
        return Array._of(_dlpack.view_of_producer(x))

    def adopt_output(self, out: AnyArray) -> AnyArray:
        return Array._of(_dlpack.view_of_producer(out, shared=True))

    def view(self, array: Array) -> View:
        return array._view

    def empty(self, like: Array, shape: Shape, type_name: str | None) -> Array:
        item_type = item_type_of(type_name) if type_name else like._view.item_type
        return Array._of(run({}, _native.allocate, like._view.device, item_type, shape))

    def upload(self, source: npt.NDArray[Any], like: Array) -> Array:
        return Array(source).to(like.device)

    def join(self, arrays: list[Array]) -> Array:
        joined, begin = self.empty(arrays[0], (sum(map(len, arrays)), *arrays[0].shape[1:]), None), 0
        self.finish(joined)  # a copy does not wait for the work that fills its source
        for array in arrays:
            run({}, _native.copy, array._view, joined._rows(begin, begin + len(array))._view)
            begin += len(array)
        return joined

    def finish(self, like: Array) -> None:
        _dlpack.wait(like._view.device)

    def present(self, made: Array, given: AnyArray) -> AnyArray:
        if hasattr(given, "__array_namespace__"):
            return given.__array_namespace__().from_dlpack(made)
        return made


class Jax(Producer):
    name = "JAX"

    def __init__(self, jax: ModuleType) -> None:
        self._jax = jax

    @property
    def usual_index_type(self) -> str:  # type: ignore[override]
        return str(self._jax.dtypes.canonicalize_dtype(np.int64))

    def adopt(self, x: AnyArray) -> AnyArray:
        if isinstance(x, self._jax.core.Tracer):
            raise TypeError(
                "a traced JAX array has no items yet; call warpmatch outside jit, grad and vmap, "
                "or through jax.pure_callback"
            )
        return super().adopt(x)

    def adopt_output(self, out: AnyArray) -> AnyArray:
        raise TypeError("JAX arrays are immutable, so they cannot be out")

    def empty(self, like: Array, shape: Shape, type_name: str | None) -> Array:
        if type_name == "int64" != self.usual_index_type:
            raise ValueError("JAX would cut int64 indices to 32 bits; set jax_enable_x64")
        return super().empty(like, shape, type_name)

    def present(self, made: Array, given: AnyArray) -> AnyArray:
        if 0 in made.shape and made._view.type_name:  # it has no address to hand over
            dtype = self._jax.dtypes.canonicalize_dtype(made.dtype)
            return self._jax.numpy.empty(made.shape, dtype, device=given.device)
        return self._jax.dlpack.from_dlpack(made, device=given.device)


NUMPY = NumPy()
_PRODUCER = Producer()


@functools.cache
def _instance(framework: type[Torch | CuPy | Jax], module: ModuleType) -> Framework:
    return framework(module)


def _identify(x: object) -> Framework:
    for framework, name, array_type in (
        (Torch, "torch", "Tensor"),
        (CuPy, "cupy", "ndarray"),
        (Jax, "jax", "Array"),
    ):
        module = sys.modules.get(name)
        if isinstance(x, getattr(module, array_type, ())):
            return _instance(framework, module)
    return _PRODUCER if hasattr(x, "__dlpack__") and not isinstance(x, np.ndarray) else NUMPY


_by_type: dict[type, Framework] = {}


def framework_of(x: object) -> Framework:
    """Lists, and all else that is no framework's array, count as NumPy's."""
    try:
        return _by_type[type(x)]
    except KeyError:
        return _by_type.setdefault(type(x), _identify(x))
