"""Opens the ohmlens result in this folder, on a log scale and without the cells of poor coverage.

paraview --script=show.py      to look at it
pvpython show.py picture.png   to save a picture
"""

import json
import sys
from pathlib import Path

from paraview import simple

folder = Path(__file__).resolve().parent
summary = json.loads((folder / "summary.json").read_text(encoding="utf-8"))
files = [folder / name for name in ("steps.pvd", "iterations.pvd", "model.vtu")]
model = simple.OpenDataFile(str(next(file for file in files if file.exists())))
view = simple.GetActiveViewOrCreate("RenderView")
scene = simple.GetAnimationScene()
scene.UpdateAnimationUsingDataTimeSteps()
scene.GoToLast()
model.UpdatePipeline(view.ViewTime)

shown = model
if summary["coverage_threshold"]:
    shown = simple.Threshold(Input=model, Scalars=["CELLS", "coverage"])
    shown.LowerThreshold = summary["coverage_threshold"]
    shown.UpperThreshold = sys.float_info.max
is_volume = summary["dimension"] == 3
if is_volume:  # cut open through its middle
    shown = simple.Clip(Input=shown)
    shown.ClipType.Normal = [0, -1, 0]
display = simple.Show(shown, view)
simple.ColorBy(display, ("CELLS", "resistivity"))
display.RescaleTransferFunctionToDataRange(False, True)
display.SetScalarBarVisibility(view, True)
colours = simple.GetColorTransferFunction("resistivity")
presets = simple.servermanager.vtkSMTransferFunctionPresets.GetInstance()
colours.ApplyPreset("Viridis" if presets.HasPreset("Viridis") else "Viridis (matplotlib)", True)
colours.MapControlPointsToLogSpace()
colours.UseLogScale = 1

electrodes = simple.Show(simple.OpenDataFile(str(folder / "electrodes.vtu")), view)
electrodes.ColorArrayName = ["POINTS", ""]
electrodes.PointSize = 7
electrodes.RenderPointsAsSpheres = 1

# A plane is seen from above, a section from its side, and a volume at a slant.
left, right, front, back, bottom, top = model.GetDataInformation().GetBounds()
across = [0, -1, 0] if right - left >= back - front else [1, 0, 0]
view.CameraFocalPoint = [0, 0, 0]
view.CameraPosition = [0.7, -1, 0.7] if is_volume else [0, 0, 1] if top == bottom else across
view.CameraViewUp = [0, 1, 0] if top == bottom else [0, 0, 1]
saves = sys.argv[-1].endswith(".png")
if saves:
    view.ViewSize = [1200, 700]
simple.ResetCamera(view)
simple.Render(view)
if saves:
    simple.SaveScreenshot(sys.argv[-1], view)
