"""Inverts every public field survey with no settings but its side tables, and prints a table.

Usage: field_table.py DATA_FOLDER [--only TEXT] [--keep FOLDER]
"""

import argparse
import json
import subprocess
import tempfile
import time
from pathlib import Path

PROGRAM = Path(__file__).resolve().parent.parent / "build" / "ohmlens"

# The arguments of `ohmlens invert`, with paths relative to the data folder.
SURVEYS = """
ert/profile/gallery.ohm
ert/profile/slagdump.ohm
ert/profile/lake.ohm
ert/profile/bedrock.dat
ert/profile/struct.dat
ert/profile/luneplate.dat
ert/profile/dipdip.dat
ert/profile/underwater.dat
ert/profile/underwater_depth_positive.dat
ert/profile/topo/syscal.csv --electrodes ert/profile/topo/elec.csv
ert/profile/river/protocol.dat --electrodes ert/profile/river/elec.csv
  --topography ert/profile/river/topo.csv
ert/reciprocal/syscal.csv
ert/timelapse/mulda/MuldaA-2008-05-09.data
ert/timelapse/mulda/MuldaA-2008-06-10.data
ert/timelapse/mulda/MuldaA-2008-07-15.data
ert/timelapse/mulda/MuldaA-2008-08-19.data
ert/timelapse/mulda/MuldaA-2008-09-16.data
ert/timelapse/mulda/MuldaA-2008-10-14.data
ert/timelapse/mulda/MuldaA-2008-11-18.data
ert/timelapse/mulda/MuldaA-2008-12-02.data
ert/timelapse/syscal/17031501.csv
ert/timelapse/syscal/17040301.csv
ert/timelapse/syscal/17051601.csv
ert/ip/schleizTDIP.dat
ert/ip/rifleday8.csv
ert/ip/small_ip.dat
ert/3d/halde/profil01k-rel.dat
ert/3d/halde/profil02k-rel.dat
ert/3d/halde/profil03k-rel.dat
ert/3d/halde/profil04k-rel.dat
ert/3d/halde/profil05k-rel.dat
ert/3d/halde/profil06k-rel.dat
ert/3d/halde/profil07k-rel.dat
ert/3d/halde/profil08k-rel.dat
ert/3d/halde/profil09k-rel.dat
ert/3d/halde/profil10nk-rel.dat
ert/3d/halde/profil11nk-rel.dat
formats/res2dinv/gallery.dat
formats/res2dinv/dipdip_topo.dat
formats/res2dinv/general_topo.dat
formats/res2dinv/pole_dipole_ip.dat
formats/res2dinv/schlumberger.dat
formats/res2dinv/geotom_wenner.wen
formats/res2dinv/geotom_dipdip.dd
formats/res2dinv/forward_with_errors.dat
formats/syscal/pole_dipole.csv
formats/syscal/prosys3_ip.csv
formats/syscal/new_names.csv
formats/syscal/data_normal.txt formats/syscal/data_reciprocal.txt
formats/abem/terrameter_ls.txt
formats/abem/lund_norm.ohm formats/abem/lund_recip.ohm
formats/abem/no_positions.AMP
formats/sting/line2d.stg
formats/r2/protocol_ip.dat
formats/ubc/46800POT.OBS
formats/ubc/general_2d.obs --topography formats/ubc/general_2d_topo.txt
soundings/boundiali.csv
soundings/semien.csv
instruments/das1/line_dc.data
instruments/das1/TD_2000ms.Data
instruments/ares/ares2_ip.2dm
instruments/ares/ares3d_gallery.2dm
instruments/ares/borehole_surface.xlsx
instruments/syscal/data_normal.bin instruments/syscal/data_reciprocal.bin
instruments/agi/test_5625.urf
instruments/prime/res129.tab
instruments/crtomo/volt.dat
spectral/schleiz1.RES
spectral/campemoor/campemoorC.rhoa
spectral/das1_1Hz.Data
spectral/crtomo/volt_08_1.0Hz.crt --set Data/Spacing=1
ert/closed/hollow_limetree.ohm
ert/crosshole/alert/00.dat
ert/crosshole/borehole3d.dat
ert/crosshole/r2/protocol.dat --electrodes ert/crosshole/r2/elec.csv
ert/crosshole/r3t/comm03030602.dat --electrodes ert/crosshole/r3t/elec.csv
formats/syscal/prosys3_crosshole.csv
formats/r2/column/protocol.dat --electrodes formats/r2/column/elec.csv
  --set Geometry/Type=column --set Geometry/Surface=0 --set Geometry/Bottom=-9
ert/3d/gallery3d.dat
ert/3d/r3t/protocol.dat --electrodes ert/3d/r3t/elec_utm.csv
formats/e4d/two_blocks.srv
formats/sting/grid3d.stg
formats/ubc/century_dc3d.dat
formats/ubc/simpeg_3d.xyz --topography formats/ubc/simpeg_3d_topo.txt
ert/3d/wetlands.dat
ert/reciprocal/reciprocal3d.ohm
ert/3d/halde/3dprofile1.pro
""".replace("\n  ", " ")


def row_of(arguments: list[str], data: Path, output: Path) -> str:
    name = "/".join(Path(arguments[0]).parts[1:])
    start = time.perf_counter()
    run = subprocess.run(
        [PROGRAM, "invert", *arguments, "--quiet", "--overwrite", "-o", output],
        cwd=data,
        capture_output=True,
        text=True,
        check=False,
    )
    seconds = time.perf_counter() - start
    if run.returncode != 0:
        cause = run.stderr.strip().splitlines()[-1].split(": ", 2)[-1]
        return f"| {name} | | | | Refused: {cause} | | | |"
    summary = json.loads((output / "summary.json").read_text())
    return (
        f"| {name} | {summary['readings_used']} of {summary['readings']} | {summary['chi2']:.2f} "
        f"| {summary['median_misfit_percent']:.1f} | {summary['status']} | {summary['verdict']} "
        f"| {summary['iterations']} | {seconds:.1f} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", default="", help="the surveys whose path holds this text")
    parser.add_argument("--keep", type=Path, help="a folder for the results")
    options = parser.parse_args()
    print("| File | Readings used | chi² | Median % | Status | Verdict | Iterations | Seconds |")
    print("|---|---|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        results = (options.keep or Path(scratch)).resolve()
        for line in SURVEYS.strip().splitlines():
            if options.only in line:
                arguments = line.split()
                output = results / arguments[0].replace("/", "_")
                print(row_of(arguments, options.data, output), flush=True)


if __name__ == "__main__":
    main()
