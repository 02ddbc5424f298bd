"""Seeded random graphs of ops that move, broadcast and reduce data, at any rank."""

import math

import numpy as np

from op_graph import Graph, Tensor, quantized

# While a graph is drawn, its dynamic size is this prime.
BATCH = 101
NONE = {"fused_activation_function": "NONE"}
ELEMENTS = ["f32", "f32", "f32", quantized("i8", 0.05, -3), quantized("u8", 0.1, 120), "i32"]
MASKS = {f"{name}_mask": 0 for name in ("begin", "end", "ellipsis", "new_axis", "shrink_axis")}


def declared(shape):
    return tuple(-1 if size % BATCH == 0 else int(size) for size in shape)


def factors(number):
    found = []
    for prime in range(2, BATCH + 1):
        while number % prime == 0:
            found.append(prime)
            number //= prime
    return found + ([number] if number > 1 else [])


class RandomGraph(Graph):
    """Each method reads a tensor and adds ops, or returns None if it does not suit."""

    def __init__(self, seed, ranks=(2, 4), dynamic=False, element=None):
        super().__init__(seed)
        self.ranks = ranks
        self.element = element or self.pick(ELEMENTS)
        self.sizes = {}
        shape = [self.pick([1, 2, 2, 3, 4]) for _ in range(self.between(*ranks))]
        self.first_shape = [BATCH, *shape[1:]] if dynamic else shape

    def pick(self, items):
        return items[self.rng.integers(len(items))]

    def between(self, low, high):
        return int(self.rng.integers(low, high + 1))

    def shape(self, tensor):
        return list(self.sizes.get(tensor.name, tensor.shape))

    def fixed_axis(self, x):
        axes = [axis for axis, size in enumerate(x.shape) if size != -1]
        return self.pick(axes) if axes else None

    def add(self, kind, operands, *shapes, element=None, **options):
        types = [Tensor(declared(shape), element or self.element) for shape in shapes]
        results = self.op(kind, operands, types, **options)
        self.sizes |= {result.name: shape for result, shape in zip(results, shapes, strict=True)}
        return self.pick(results)

    def grow(self, steps, count, start=None):
        pool = [start or self.input(declared(self.first_shape), self.element)]
        self.sizes[pool[0].name] = self.first_shape
        while len(pool) <= count:
            x = pool[-1] if self.rng.random() < 0.8 else self.pick(pool)
            size = math.prod(size for size in x.shape if size != -1)
            result = getattr(self, self.pick(steps) if size < 2000 else "slice")(x)
            if result:
                pool.append(result)
        if self.rng.random() < 0.3 and (extra := self.pick(pool[1:])) not in self.outputs:
            self.outputs.append(extra)
        return self

    def reshape_to(self, x, shape):
        return self.add("reshape", [x, self.constant(declared(shape))], shape)

    def reshape(self, x):
        primes = [int(p) for size in self.shape(x) for p in self.rng.permutation(factors(size))]
        if self.rng.random() < 0.15:
            self.rng.shuffle(primes)
        cuts = sorted(self.between(0, len(primes)) for _ in range(self.between(*self.ranks) - 1))
        return self.reshape_to(x, [math.prod(primes[a:b]) for a, b in zip([0, *cuts], [*cuts, None], strict=True)])

    def expand(self, x):
        shape, axis = self.shape(x), self.between(0, len(x.shape))
        if len(shape) < self.ranks[1]:
            return self.add("expand_dims", [x, self.constant(axis)], [*shape[:axis], 1, *shape[axis:]])
        if 1 in shape and len(shape) > 1:
            axis = shape.index(1)
            return self.add("squeeze", [x], shape[:axis] + shape[axis + 1 :], squeeze_dims=[axis])
        return None

    def transpose(self, x, order=None):
        order = self.rng.permutation(len(x.shape)) if order is None else order
        return self.add("transpose", [x, self.constant(order)], [self.shape(x)[axis] for axis in order])

    def unary(self, x):
        if self.element == "i32":
            return self.add("neg", [x], self.shape(x))
        return self.add(self.pick(["relu", "tanh", "abs"]) if self.element == "f32" else "relu", [x], self.shape(x))

    def binary(self, x):
        narrow = [size if size != -1 and self.rng.random() < 0.6 else 1 for size in x.shape]
        narrow = narrow[self.between(0, len(narrow)) :]
        other = self.pick([self.weights, self.weights, self.input, None])
        operands = [x, other(narrow, self.element) if other else self.unary(x)]
        kind = self.pick(["add", "sub", "mul", "maximum"])
        return self.add(kind, operands[:: self.pick([1, -1])], self.shape(x), **({} if kind == "maximum" else NONE))

    def sandwich(self, x):
        order = self.rng.permutation(len(x.shape))
        x = self.transpose(x, order)
        for _ in range(self.between(0, 3)):
            x = self.pick([self.unary, self.binary])(x)
        return self.transpose(x, np.argsort(order))

    def slice(self, x):
        begins = [0 if size == -1 or self.rng.random() < 0.6 else self.between(0, size - 1) for size in x.shape]
        shape = [size - begin for size, begin in zip(self.shape(x), begins, strict=True)]
        if (axis := self.fixed_axis(x)) is None or len(shape) > 5:
            return None if len(shape) <= 5 else self.reshape_to(x, [math.prod(self.shape(x))])
        shape[axis] = self.between(1, shape[axis])
        if self.rng.random() < 0.5:
            return self.add("slice", [x, self.constant(begins), self.constant(declared(shape))], shape)
        ends, strides = [b + n for b, n in zip(begins, shape, strict=True)], [1] * len(shape)
        masks = MASKS | {"end_mask": sum(1 << i for i, size in enumerate(x.shape) if size == -1)}
        if self.rng.random() < 0.3:
            begins[axis], strides[axis] = ends[axis] - 1, -2
            masks["end_mask"] |= 1 << axis
            shape[axis] = (ends[axis] + 1) // 2
        elif len(shape) > 1 and self.rng.random() < 0.4:
            masks["shrink_axis_mask"] = 1 << axis
            del shape[axis]
        return self.add("strided_slice", [x, *map(self.constant, (begins, ends, strides))], shape, **masks)

    def join(self, x):
        shape, axis, operands = self.shape(x), self.fixed_axis(x), [x, self.unary(x)]
        if axis is None or (len(shape) < self.ranks[1] and self.rng.random() < 0.5):
            axis = self.between(0, len(shape))
            return self.add("pack", operands, [*shape[:axis], 2, *shape[axis:]], axis=axis, values_count=2)
        shape[axis] *= 2
        return self.add("concatenation", operands, shape, axis=axis - self.pick([0, len(shape)]), **NONE)

    def split(self, x):
        shape, axis = self.shape(x), self.fixed_axis(x)
        if axis is None or shape[axis] > 4 or len(shape) == 1:
            return None
        count = shape.pop(axis)
        if self.rng.random() < 0.5:
            return self.add("unpack", [x], *[shape] * count, axis=axis, num=count)
        shape.insert(axis, 1)
        return self.add("split", [self.constant(axis), x], *[shape] * count, num_splits=count)

    def reduce(self, x):
        rank = len(x.shape)
        axes = sorted({self.between(0, rank - 1) for _ in range(self.between(1, 2))})
        keep = len(axes) == rank or self.rng.random() < 0.5
        shape = [1 if i in axes else size for i, size in enumerate(self.shape(x)) if keep or i not in axes]
        return self.add(self.pick(["sum", "mean", "reduce_max"]), [x, self.constant(axes)], shape, keep_dims=keep)

    def pad(self, x):
        if len(x.shape) > 5 or (axis := self.fixed_axis(x)) is None:
            return None
        amounts = np.zeros((len(x.shape), 2), int)
        amounts[axis] = self.between(0, 2), self.between(0, 2)
        return self.add("pad", [x, self.constant(amounts)], self.shape(x) + amounts.sum(1))

    def repeat(self, x):
        if -1 in x.shape:
            return None
        if 1 in x.shape:
            shape = [self.between(1, 3) if size == 1 else size for size in x.shape]
            return self.add("broadcast_to", [x, self.constant(shape)], shape)
        times = [self.pick([1, 1, 1, 2]) for _ in x.shape]
        return self.add("tile", [x, self.constant(times)], np.multiply(x.shape, times))

    def layer(self, x):
        shape = self.shape(x)
        if self.element != "f32" or len(shape) < 2 or x.shape[-1] == -1:
            return None
        if self.rng.random() < 0.3:
            return self.add("softmax", [x], shape, beta=1.0)
        if len(shape) > 5 or self.rng.random() < 0.5:
            options = NONE | {"weights_format": "DEFAULT", "keep_num_dims": True}
            operands = [x, self.weights([3, shape[-1]]), self.weights([3])]
            return self.add("fully_connected", operands, [*shape[:-1], 3], **options)
        batch = [size if size != -1 and self.rng.random() < 0.7 else 1 for size in x.shape[:-2]]
        return self.add("batch_matmul", [x, self.input([*batch, shape[-1], 2])], [*shape[:-1], 2])
