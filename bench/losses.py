#!/usr/bin/env python3
"""Show where `auto` loses: the series on which each peer is better, the worst series, and each source's error.

usage: bench/losses.py HOSTCAST SCORERS [CASES]

SCORERS is the folder with score.py. CASES holds cases.csv and peers.csv, and defaults to it.
"""
import concurrent.futures
import pathlib
import statistics
import sys

binary: str = sys.argv[1]
root: pathlib.Path = pathlib.Path(sys.argv[-1])
sys.dont_write_bytecode = True
sys.path.insert(0, sys.argv[2])
import score  # noqa: E402

Case = tuple[str, str]  # a file and a column
Figures = dict[str, dict[str, float]]  # by horizon, then by name

cases: dict[Case, dict[str, str]] = {(c["file"], c["column"]): c for c in score.read(root / "cases.csv")}
peers: dict[str, dict[Case, Figures]] = score.peers(root)
with concurrent.futures.ThreadPoolExecutor(2) as pool:
    ours: dict[Case, Figures] = dict(zip(cases, pool.map(lambda c: score.backtest(binary, None, root, c), cases.values())))


def error(results: dict[Case, Figures], case: Case, horizon: str) -> float:
    return score.ratio(results[case], peers["last-value"][case], horizon, "mae")


print(f"Series, of {len(cases)}, on which a peer has the lower MAE at", *score.BANDS)
for name, results in peers.items():
    print(f"  {name:15}", *(f"{sum(error(results, c, h) < error(ours, c, h) for c in cases):3}" for h in score.BANDS))
print("The worst series at 4h:", *(f"{e:.2f}" for e in sorted((error(ours, c, "4h") for c in cases), reverse=True)[:3]))
print("MAE at 4h by source: ours, and the best peer's")
for source in sorted({c["set"] for c in cases.values()}):
    means = {name: statistics.geometric_mean(error(results, c, "4h") for c in cases if cases[c]["set"] == source)
             for name, results in (peers | {"ours": ours}).items()}
    best = min(peers, key=means.__getitem__)
    print(f"  {source:15} {means['ours']:.2f}  {best} {means[best]:.2f}")
print(f"A series' 80% interval misses its claim over 24h by {100 * statistics.fmean(abs(f['24h']['cover80'] - 0.8) for f in ours.values()):.1f} points")
