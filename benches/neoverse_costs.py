#!/usr/bin/env python3
"""Prints a cost table for a Neoverse core from llvm-mca's model of it. Nothing is measured.

    benches/neoverse_costs.py > targets/src/aarch64/costs.toml

Each operation is written out as the instructions that stand for it, each waiting for the one before.
"""

import argparse
import json
import re
import subprocess
import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

MCA = "llvm-mca-22"

# What llvm-mca cannot say.
FIXED = """\
# llvm-mca predicts no branches. This is an assumption: about the length of the core's pipeline.
mispredict = 10.0
unknown-miss-rate = 0.25
regular-miss-rate = 0.02

[free]
# Writing a w register clears the upper half. Every other extension of a register is an instruction.
registers = ["trunc", "zext i32 to i64"]
loads = ["zext", "sext", "trunc"]
# No arithmetic reads memory, and `madd` adds to the low half of a product only.
folds = ["address-offset", "address-index", "compare-branch", "shift-add", "condition-add"]
"""

# In the instructions, `@` is the letter of a register of the operation's type, and `~` the arrangement of a vector.
SIMPLE = {"add": "add", "sub": "sub", "mul": "mul", "and": "and", "or": "orr", "xor": "eor"}
ON_WORDS = {
    **{op: f"{mnemonic} @0, @1, @2" for op, mnemonic in SIMPLE.items()},
    "udiv": "udiv @0, @1, @2",
    "sdiv": "sdiv @0, @1, @2",
    "urem": "udiv @0, @1, @2; msub @0, @0, @2, @1",
    "srem": "sdiv @0, @1, @2; msub @0, @0, @2, @1",
    "shl": "lsl @0, @1, @2",
    "lshr": "lsr @0, @1, @2",
    "ashr": "asr @0, @1, @2",
    "ctlz": "clz @0, @1",
    "cttz": "rbit @0, @1; clz @0, @0",
    "bswap": "rev @0, @1",
    "bitreverse": "rbit @0, @1",
    "fshl": "extr @0, @1, @2, #7",
    "fshr": "extr @0, @1, @2, #7",
    "uadd.with.overflow": "adds @0, @1, @2",
    "sadd.with.overflow": "adds @0, @1, @2",
    "usub.with.overflow": "subs @0, @1, @2",
    "ssub.with.overflow": "subs @0, @1, @2",
    "add.carry": "adcs @0, @1, @2",
    "sub.borrow": "sbcs @0, @1, @2",
    "icmp": "cmp @1, @2",
    "select": "csel @0, @1, @2, ne",
    "sitofp": "scvtf d0, @1",
    "load": "ldr @0, [x1]",
    "store": "str @0, [x1]",
}
ARITHMETIC = ["fadd", "fsub", "fmul", "fdiv"]
ROUNDINGS = {"floor": "m", "ceil": "p", "llvm.trunc": "z", "rint": "x", "nearbyint": "i", "round": "a", "roundeven": "n"}
ON_FLOATS = {
    **{op: f"{op} @0, @1, @2" for op in ARITHMETIC},
    **{op: f"frint{mode} @0, @1" for op, mode in ROUNDINGS.items()},
    "minnum": "fminnm @0, @1, @2",
    "maxnum": "fmaxnm @0, @1, @2",
    "fneg": "fneg @0, @1",
    "fabs": "fabs @0, @1",
    "sqrt": "fsqrt @0, @1",
    "fma": "fmadd @0, @1, @2, @3",
    "fmuladd": "fmadd @0, @1, @2, @3",
    "fptosi": "fcvtzs x0, @1",
    "fcmp": "fcmp @1, @2",
    "select": "fcsel @0, @1, @2, ne",
    "load": "ldr @0, [x1]",
    "store": "str @0, [x1]",
}
ON_VECTORS = {"select": "bsl v0.16b, v1.16b, v2.16b", "load": "ldr q0, [x1]", "store": "str q0, [x1]"}
ON_INTEGER_VECTORS = {
    **{op: f"{op} v0.~, v1.~, v2.~" for op in ["add", "sub"]},
    **{op: f"{SIMPLE[op]} v0.16b, v1.16b, v2.16b" for op in ["and", "or", "xor"]},
    "shl": "shl v0.~, v1.~, #3",
    "lshr": "ushr v0.~, v1.~, #3",
    "ashr": "sshr v0.~, v1.~, #3",
    "icmp": "cmeq v0.~, v1.~, v2.~",
}
ON_FLOAT_VECTORS = {op: f"{op} v0.~, v1.~, v2.~" for op in ARITHMETIC}
ON_ONE_TYPE = {
    "ctpop.i32": "fmov s0, w1; cnt v0.8b, v0.8b; addv b0, v0.8b; fmov w0, s0",
    "ctpop.i64": "fmov d0, x1; cnt v0.8b, v0.8b; addv b0, v0.8b; fmov x0, d0",
    "umul.with.overflow.i32": "umull x0, w1, w2; tst x0, #0xffffffff00000000",
    "smul.with.overflow.i32": "smull x0, w1, w2; cmp x0, w0, sxtw",
    "umul.with.overflow.i64": "& mul x3, x1, x2; umulh x0, x1, x2; cmp x0, #0",
    "smul.with.overflow.i64": "& mul x3, x1, x2; smulh x0, x1, x2; cmp x0, x3, asr #63",
    "umul.wide.i32": "umull x0, w1, w2; lsr x3, x0, #32",
    "smul.wide.i32": "smull x0, w1, w2; lsr x3, x0, #32",
    "umul.wide.i64": "& mul x3, x1, x2; umulh x0, x1, x2",
    "smul.wide.i64": "& mul x3, x1, x2; smulh x0, x1, x2",
    "zext.i1": "cset w0, ne",
    "zext.i8": "and w0, w1, #0xff",
    "zext.i16": "and w0, w1, #0xffff",
    "sext.i1": "csetm w0, ne",
    "sext.i8": "sxtb x0, w1",
    "sext.i16": "sxth x0, w1",
    "sext.i32": "sxtw x0, w1",
    "fpext.float": "fcvt d0, s1",
    "fptrunc.double": "fcvt s0, d1",
    "bitcast.i32": "fmov s0, w1",
    "bitcast.i64": "fmov d0, x1",
    "bitcast.float": "fmov w0, s1",
    "bitcast.double": "fmov x0, d1",
    "br.i1": "b.ne .",
    "call.ptr": "bl .; stp x29, x30, [sp, #-16]!; ldp x29, x30, [sp], #16; ret",
}

Operation = tuple[str, str]
"""An opcode and a type."""


def operations() -> Iterator[tuple[Operation, str]]:
    """Each operation with its instructions. One that starts with `&` runs beside the next, and adds no latency."""
    for table, letters in [(ON_WORDS, {"i32": "w", "i64": "x"}), (ON_FLOATS, {"float": "s", "double": "d"})]:
        for ty, letter in letters.items():
            yield from (((op, ty), text.replace("@", letter)) for op, text in table.items())
    for key, text in ON_ONE_TYPE.items():
        op, _, ty = key.rpartition(".")
        yield (op, ty), text
    for lanes, element, size in [(16, "i8", "b"), (8, "i16", "h"), (4, "i32", "s"), (2, "i64", "d")]:
        scalar = "x0" if size == "d" else "w0"
        table = ON_INTEGER_VECTORS | ({} if size == "d" else {"mul": "mul v0.~, v1.~, v2.~"})
        yield from on_vector(table, lanes, element, size, f"umov {scalar}", scalar)
    for lanes, element, size in [(4, "float", "s"), (2, "double", "d")]:
        yield from on_vector(ON_FLOAT_VECTORS, lanes, element, size, f"mov {size}0", f"v1.{size}[0]")


def on_vector(
    table: dict[str, str], lanes: int, element: str, size: str, extract: str, inserted: str
) -> Iterator[tuple[Operation, str]]:
    by_lane = {"extractelement": f"{extract}, v1.{size}[1]", "insertelement": f"mov v0.{size}[1], {inserted}"}
    for op, text in (table | ON_VECTORS | by_lane).items():
        yield (op, f"<{lanes} x {element}>"), text.replace("~", f"{lanes}{size}")


@dataclass
class Timing:
    latency: float
    slots: int
    pressure: Counter[str]
    """For how many cycles it keeps each pipeline busy."""

    @property
    def throughput(self) -> float:
        return round(max(self.pressure.values()), 2)

    @property
    def busiest(self) -> frozenset[str]:
        return frozenset(name for name, cycles in self.pressure.items() if round(cycles, 2) == self.throughput)


def ask(cpu: str, sequences: list[list[str]], *flags: str) -> Any:
    regions = "".join("# LLVM-MCA-BEGIN\n" + "\n".join(lines) + "\n# LLVM-MCA-END\n" for lines in sequences)
    command = [MCA, "-mtriple=aarch64", f"-mcpu={cpu}", "--json", *flags]
    return json.loads(subprocess.run(command, input=regions, capture_output=True, text=True, check=True).stdout)


def timings(cpu: str) -> dict[Operation, Timing]:
    listed = {operation: text.split("; ") for operation, text in operations()}
    report = ask(cpu, [[line.lstrip("& ") for line in lines] for lines in listed.values()], "-instruction-tables")
    pipelines = report["TargetInfo"]["Resources"]
    found = {}
    for (operation, lines), region in zip(listed.items(), report["CodeRegions"], strict=True):
        rows = region["InstructionInfoView"]["InstructionList"]
        latency = sum(row["Latency"] for row, line in zip(rows, lines, strict=True) if not line.startswith("&"))
        uses = region["ResourcePressureView"]["ResourcePressureInfo"]
        totals = [use for use in uses if use["InstructionIndex"] == len(rows)]
        pressure = Counter({pipelines[use["ResourceIndex"]]: use["ResourceUsage"] for use in totals})
        found[operation] = Timing(latency, len(rows), pressure)
    return found


def unit(name: str, members: list[Operation], ports: int | None = None) -> str:
    # A member is never broken across lines.
    names = ", ".join(f'"{op}.{ty}"'.replace(" ", "_") for op, ty in members)
    listing = textwrap.fill(f"members = [{names}]", 120, subsequent_indent="    ").replace("_", " ")
    return f"[units.{name}]\n" + (f"ports = {ports}.0\n" if ports else "") + listing + "\n"


def units(found: dict[Operation, Timing]) -> Iterator[str]:
    """The pipelines that `add` and `fadd` may take are ports. Operations that some others limit share those."""
    groups = {"integer": found["add", "i64"].busiest, "vector": found["fadd", "double"].busiest}
    for name, ports in groups.items():
        yield unit(name, [key for key, timing in found.items() if ports & timing.pressure.keys()], len(ports))
    sharing = defaultdict(list)
    for operation, timing in found.items():
        sharing[timing.busiest].append(operation)
    for pipelines, members in sharing.items():
        if pipelines not in groups.values() and len(members) > 1:
            yield unit("-".join(re.findall(r"\w+", " ".join(members[0]))), members)


def entry(operation: Operation, timing: Timing) -> str:
    op, ty = operation
    slots = f"slots = {timing.slots:.1f}\n" if timing.slots > 1 else ""
    key = f'"{ty}"' if ty.startswith("<") else ty
    return f"[{op}.{key}]\nlatency = {timing.latency:.1f}\nthroughput = {float(timing.throughput)}\n{slots}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--mcpu", default="neoverse-n2")
    cpu = parser.parse_args().mcpu
    width = ask(cpu, [["nop"]])["CodeRegions"][0]["SummaryView"]["DispatchWidth"]
    found = timings(cpu)
    head = "# Written by benches/neoverse_costs.py.\nversion = 1\n"
    head += f'modelled-by = "{MCA} -mcpu={cpu}"\nissue-width = {width}.0\n'
    print(head + FIXED, *units(found), *(entry(*item) for item in sorted(found.items())), sep="\n", end="")


if __name__ == "__main__":
    main()
