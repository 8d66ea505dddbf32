"""Time ohmlens and pyGIMLi on the public field profiles, and print a Markdown table.

Of a series or of parallel lines it takes the first. pyGIMLi runs once, with its default weight,
whether or not that fits the readings.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

from cases import field_steps
from runs import measure, run_ohmlens, run_peer

HERE = Path(__file__).resolve().parent
PROFILES = """
ert/profile/gallery.ohm ert/profile/slagdump.ohm ert/profile/lake.ohm ert/profile/bedrock.dat
ert/profile/struct.dat ert/profile/luneplate.dat ert/profile/dipdip.dat ert/reciprocal/syscal.csv
ert/timelapse/mulda/MuldaA-2008-05-09.data ert/timelapse/syscal/17031501.csv
ert/ip/schleizTDIP.dat ert/ip/rifleday8.csv ert/ip/small_ip.dat ert/3d/halde/profil01k-rel.dat
formats/res2dinv/dipdip_topo.dat formats/res2dinv/general_topo.dat
formats/res2dinv/pole_dipole_ip.dat formats/res2dinv/schlumberger.dat
formats/res2dinv/geotom_wenner.wen formats/syscal/pole_dipole.csv formats/syscal/prosys3_ip.csv
formats/syscal/new_names.csv formats/syscal/data_normal.txt formats/abem/terrameter_ls.txt
formats/abem/lund_norm.ohm formats/sting/line2d.stg formats/ubc/46800POT.OBS
instruments/das1/line_dc.data instruments/ares/ares2_ip.2dm instruments/agi/test_5625.urf
"""


def row_of(file: Path, folder: Path, options: argparse.Namespace) -> str:
    command = [options.ohmlens, "invert", str(file), "--set", "IP/Invert=false"]
    ours = run_ohmlens(command, folder / "ours", options.threads)
    plain = field_steps([file], options.ohmlens, folder / "read")[0].write(folder / "0.ohm")
    patience = min(options.patience, max(10.0, 26 * ours.seconds))
    try:
        peer = run_peer("with_pygimli.py", [plain], 20, options.threads, patience)
    except SystemExit:
        return f"| {file.name} | {ours.seconds:.2f} | {ours.chi2:.2f} | Failed | | |"
    bound = "> " if peer.predicted is None else ""
    return (
        f"| {file.name} | {ours.seconds:.2f} | {ours.chi2:.2f} | {bound}{peer.seconds:.1f} "
        f"| {peer.chi2:.2f} | {bound}{peer.seconds / ours.seconds:.0f} |"
    ).replace("nan", "")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", default="", help="the profiles whose path holds this text")
    parser.add_argument("--ohmlens", default=str(HERE.parents[1] / "build" / "ohmlens"))
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument(
        "--patience", type=float, default=100, help="seconds for pyGIMLi, or 26 times ours if less"
    )
    options = parser.parse_args()
    importing = [sys.executable, "-c", "from pygimli.physics import ert"]
    subprocess.run(importing, check=True)  # so that the files are cached
    print(f"pyGIMLi starts in {measure(importing, options.threads, 60)[0]:.2f} s.\n")
    print("| File | Seconds | chi² | pyGIMLi's seconds | chi² | Ratio |\n|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        for name in PROFILES.split():
            if options.only in name:
                print(row_of(options.data / name, Path(scratch), options), flush=True)


if __name__ == "__main__":
    main()
