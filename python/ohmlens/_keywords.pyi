# Written by python/write_keywords.py.
from collections.abc import Sequence
from os import PathLike
from typing import Literal, TypedDict

from numpy.typing import ArrayLike

class SurveyKeywords(TypedDict, total=False):
    seed: int
    threads: int
    device: Literal["cpu", "cuda", "emulated"]
    file: str | PathLike[str] | Sequence[str | PathLike[str]]
    data_file: str | PathLike[str] | Sequence[str | PathLike[str]]
    data_reference: str | PathLike[str] | Sequence[str | PathLike[str]]
    dates: str
    data_dates: str
    electrodes: str | PathLike[str] | Sequence[str | PathLike[str]]
    data_electrodes: str | PathLike[str] | Sequence[str | PathLike[str]]
    topography: str | PathLike[str] | Sequence[str | PathLike[str]]
    data_topography: str | PathLike[str] | Sequence[str | PathLike[str]]
    exclude_file: str | PathLike[str] | Sequence[str | PathLike[str]]
    data_exclude_file: str | PathLike[str] | Sequence[str | PathLike[str]]
    distances: Literal["auto", "tape", "horizontal"]
    data_distances: Literal["auto", "tape", "horizontal"]
    columns: str
    data_columns: str
    header_rows: int
    data_header_rows: int
    sheet: str
    data_sheet: str
    site: str
    data_site: str
    first_electrode: Literal["auto", "0", "1"]
    data_first_electrode: Literal["auto", "0", "1"]
    fixed_poles: Literal["auto", "real", "remote"]
    data_fixed_poles: Literal["auto", "real", "remote"]
    spacing: float | Literal["none"]
    data_spacing: float | Literal["none"]
    coordinate_system: str
    data_coordinate_system: str
    relative_error: float
    data_relative_error: float
    absolute_error: float | Literal["auto"]
    data_absolute_error: float | Literal["auto"]
    error_floor: float | Literal["auto"]
    data_error_floor: float | Literal["auto"]
    max_error: float | Literal["none"]
    data_max_error: float | Literal["none"]
    max_geometric_factor: float | Literal["none"]
    data_max_geometric_factor: float | Literal["none"]
    exclude_electrodes: str
    data_exclude_electrodes: str
    frequency: float
    data_frequency: float
    method: str
    inversion_method: str
    target_chi2: float
    inversion_target_chi2: float
    max_iterations: int
    inversion_max_iterations: int
    set_aside_outliers: bool
    inversion_set_aside_outliers: bool
    norm: Literal["robust", "l2", "l1"]
    inversion_norm: Literal["robust", "l2", "l1"]
    weight: float | Literal["auto"]
    inversion_weight: float | Literal["auto"]
    coarse_steps: Literal["auto", "always", "never"]
    inversion_coarse_steps: Literal["auto", "always", "never"]
    layers: str
    model_layers: str
    conductivity: str
    model_conductivity: str
    bodies: str
    model_bodies: str
    chargeability: str
    model_chargeability: str
    time_steps: int
    model_time_steps: int
    noise: float
    model_noise: float
    kind: Literal["auto", "evidence", "smooth", "blocky", "level-set"]
    prior_kind: Literal["auto", "evidence", "smooth", "blocky", "level-set"]
    layering: float
    prior_layering: float
    dip: float
    prior_dip: float
    prior_reference: str
    start: str
    prior_start: str
    lower_bound: float | Literal["none"]
    prior_lower_bound: float | Literal["none"]
    upper_bound: float | Literal["none"]
    prior_upper_bound: float | Literal["none"]
    fixed: str
    prior_fixed: str
    decoupled: str
    prior_decoupled: str
    log_weight: float
    prior_log_weight: float
    resistive_phase: float
    prior_resistive_phase: float
    conductive_phase: float
    prior_conductive_phase: float
    shape_size: float
    prior_shape_size: float
    clear_of_the_wall: bool
    prior_clear_of_the_wall: bool
    reference_file: str | PathLike[str] | Sequence[str | PathLike[str]]
    prior_reference_file: str | PathLike[str] | Sequence[str | PathLike[str]]
    start_file: str | PathLike[str] | Sequence[str | PathLike[str]]
    prior_start_file: str | PathLike[str] | Sequence[str | PathLike[str]]
    interfaces: str | PathLike[str] | Sequence[str | PathLike[str]]
    prior_interfaces: str | PathLike[str] | Sequence[str | PathLike[str]]
    logs: str | PathLike[str] | Sequence[str | PathLike[str]]
    prior_logs: str | PathLike[str] | Sequence[str | PathLike[str]]
    depth: float
    mesh_depth: float
    cell_size: float
    mesh_cell_size: float
    refinement: float
    mesh_refinement: float
    mesh_file: str | PathLike[str] | Sequence[str | PathLike[str]]
    series_relative_error: float
    change_error: float
    series_change_error: float
    comparison: Literal["auto", "difference", "ratio"]
    series_comparison: Literal["auto", "difference", "ratio"]
    imaging: Literal["nonlinear", "one-step"]
    series_imaging: Literal["nonlinear", "one-step"]
    memory: float
    series_memory: float
    radius: float
    tank_radius: float
    height: float
    tank_height: float
    tank_electrodes: int
    electrode_width: float
    tank_electrode_width: float
    electrode_height: float
    tank_electrode_height: float
    rings: str | Sequence[float]
    tank_rings: str | Sequence[float]
    first_angle: float
    tank_first_angle: float
    direction: Literal["anticlockwise", "clockwise"]
    tank_direction: Literal["anticlockwise", "clockwise"]
    calibrate: bool
    tank_calibrate: bool
    contact_impedance: str | Sequence[float]
    tank_contact_impedance: str | Sequence[float]
    outline: str | PathLike[str] | Sequence[str | PathLike[str]]
    tank_outline: str | PathLike[str] | Sequence[str | PathLike[str]]
    currents: str | ArrayLike
    patterns_currents: str | ArrayLike
    currents_file: str | PathLike[str] | Sequence[str | PathLike[str]]
    patterns_currents_file: str | PathLike[str] | Sequence[str | PathLike[str]]
    measurements: str | ArrayLike
    patterns_measurements: str | ArrayLike
    measurements_file: str | PathLike[str] | Sequence[str | PathLike[str]]
    patterns_measurements_file: str | PathLike[str] | Sequence[str | PathLike[str]]
    voltages: str
    patterns_voltages: str
    reference_voltages: str
    patterns_reference_voltages: str
    rotating: bool
    patterns_rotating: bool
    current_unit: float
    patterns_current_unit: float
    voltage_unit: float
    patterns_voltage_unit: float
    use_driven: bool
    patterns_use_driven: bool
    type: Literal["auto", "profile", "volume", "outline", "column", "layered"]
    geometry_type: Literal["auto", "profile", "volume", "outline", "column", "layered"]
    surface: float | Literal["auto"]
    geometry_surface: float | Literal["auto"]
    bottom: float | Literal["auto"]
    geometry_bottom: float | Literal["auto"]
    water_level: float | Literal["none"]
    geometry_water_level: float | Literal["none"]
    steep_parts: Literal["auto", "boreholes", "terrain"]
    geometry_steep_parts: Literal["auto", "boreholes", "terrain"]
    solver_kind: Literal["auto", "direct", "mumps", "hypre", "ml"]
    max_memory: float | Literal["auto"]
    solver_max_memory: float | Literal["auto"]
    depth_of_investigation: bool
    appraisal_depth_of_investigation: bool
    resolution: bool
    appraisal_resolution: bool
    max_rank: int
    appraisal_max_rank: int
    band: bool
    appraisal_band: bool
    sources: Literal["all", "subset", "hutchinson", "gaussian", "tsvd"]
    sampling_sources: Literal["all", "subset", "hutchinson", "gaussian", "tsvd"]
    growth: Literal["uncertainty-check", "cross-validation"]
    sampling_growth: Literal["uncertainty-check", "cross-validation"]
    guarantees: Literal["none", "tight", "loose"]
    sampling_guarantees: Literal["none", "tight", "loose"]
    variant: int
    sampling_variant: int
    cg_iterations: int
    sampling_cg_iterations: int
    superposition: bool
    sampling_superposition: bool
    completion: Literal["span", "laplacian", "gradient"]
    sampling_completion: Literal["span", "laplacian", "gradient"]
    tolerance: float
    optimizer_tolerance: float
    optimizer_max_iterations: int
    max_work: float | Literal["none"]
    optimizer_max_work: float | Literal["none"]
    max_seconds: float | Literal["none"]
    optimizer_max_seconds: float | Literal["none"]
    hessian_sample: float
    optimizer_hessian_sample: float
    hessian_sampling: Literal["uniform", "curvature"]
    optimizer_hessian_sampling: Literal["uniform", "curvature"]
    hessian_accuracy: float
    optimizer_hessian_accuracy: float
    hessian_failure: float
    optimizer_hessian_failure: float
    model: Literal["hessian", "gauss-newton"]
    optimizer_model: Literal["hessian", "gauss-newton"]
    curvature_tolerance: float
    optimizer_curvature_tolerance: float
    first_sigma: float
    optimizer_first_sigma: float
    fisher: Literal["true", "empirical"]
    optimizer_fisher: Literal["true", "empirical"]
    inner_iterations: int
    optimizer_inner_iterations: int
    line_search: Literal["auto", "armijo", "wolfe"]
    optimizer_line_search: Literal["auto", "armijo", "wolfe"]
    optimizer_memory: int
    sketch: Literal["auto", "gaussian", "coordinate", "svd"]
    optimizer_sketch: Literal["auto", "gaussian", "coordinate", "svd"]
    sketch_size: int
    optimizer_sketch_size: int
    batch_size: int
    optimizer_batch_size: int
    step: float
    optimizer_step: float
    momentum: float
    optimizer_momentum: float
    invert: bool
    ip_invert: bool
    ip_relative_error: float
    ip_absolute_error: float | Literal["auto"]
    iterations: bool
    output_iterations: bool
    directory: str | PathLike[str] | Sequence[str | PathLike[str]]
    output_directory: str | PathLike[str] | Sequence[str | PathLike[str]]
    report: bool
    output_report: bool
    svg: bool
    output_svg: bool
    grid_step: float
    output_grid_step: float
    segmentation: int
    output_segmentation: int
    overwrite: bool
    output_overwrite: bool
    resume: bool
    output_resume: bool
    quiet: bool
    output_quiet: bool
    array: Literal["none", "wenner", "schlumberger", "dipole-dipole", "pole-dipole", "pole-pole"]
    plan_array: Literal[
        "none", "wenner", "schlumberger", "dipole-dipole", "pole-dipole", "pole-pole"
    ]
    plan_electrodes: int
    plan_spacing: float
    lines: int
    plan_lines: int
    line_spacing: float
    plan_line_spacing: float
    max_separation: int
    plan_max_separation: int
    name: Literal["none", "square", "cube", "walls"]
    reference_case_name: Literal["none", "square", "cube", "walls"]
    cells: int
    reference_case_cells: int
    reference_case_noise: float
    missing: float
    reference_case_missing: float
    reference_case_lower_bound: float
    reference_case_upper_bound: float
    level_set: bool
    reference_case_level_set: bool

class PlanKeywords(TypedDict, total=False):
    plan_array: Literal[
        "none", "wenner", "schlumberger", "dipole-dipole", "pole-dipole", "pole-pole"
    ]
    electrodes: int
    plan_electrodes: int
    spacing: float
    plan_spacing: float
    lines: int
    plan_lines: int
    line_spacing: float
    plan_line_spacing: float
    max_separation: int
    plan_max_separation: int

class FitKeywords(TypedDict, total=False):
    seed: int
    threads: int
    device: Literal["cpu", "cuda", "emulated"]
    method: str
    fit_method: str
    problem: Literal["file", "classes", "hilbert", "auto-encoder"]
    fit_problem: Literal["file", "classes", "hilbert", "auto-encoder"]
    loss: Literal["logistic", "softmax", "squares"]
    fit_loss: Literal["logistic", "softmax", "squares"]
    ridge: float | Literal["auto"]
    fit_ridge: float | Literal["auto"]
    l1: float
    fit_l1: float
    lower_bound: float | Literal["none"]
    fit_lower_bound: float | Literal["none"]
    upper_bound: float | Literal["none"]
    fit_upper_bound: float | Literal["none"]
    start: Literal["auto", "zero", "random", "scaled"]
    fit_start: Literal["auto", "zero", "random", "scaled"]
    tolerance: float
    optimizer_tolerance: float
    max_iterations: int
    optimizer_max_iterations: int
    max_work: float | Literal["none"]
    optimizer_max_work: float | Literal["none"]
    max_seconds: float | Literal["none"]
    optimizer_max_seconds: float | Literal["none"]
    hessian_sample: float
    optimizer_hessian_sample: float
    hessian_sampling: Literal["uniform", "curvature"]
    optimizer_hessian_sampling: Literal["uniform", "curvature"]
    hessian_accuracy: float
    optimizer_hessian_accuracy: float
    hessian_failure: float
    optimizer_hessian_failure: float
    model: Literal["hessian", "gauss-newton"]
    optimizer_model: Literal["hessian", "gauss-newton"]
    curvature_tolerance: float
    optimizer_curvature_tolerance: float
    first_sigma: float
    optimizer_first_sigma: float
    fisher: Literal["true", "empirical"]
    optimizer_fisher: Literal["true", "empirical"]
    inner_iterations: int
    optimizer_inner_iterations: int
    line_search: Literal["auto", "armijo", "wolfe"]
    optimizer_line_search: Literal["auto", "armijo", "wolfe"]
    memory: int
    optimizer_memory: int
    sketch: Literal["auto", "gaussian", "coordinate", "svd"]
    optimizer_sketch: Literal["auto", "gaussian", "coordinate", "svd"]
    sketch_size: int
    optimizer_sketch_size: int
    batch_size: int
    optimizer_batch_size: int
    step: float
    optimizer_step: float
    momentum: float
    optimizer_momentum: float
    rows: int
    generated_data_rows: int
    generated_data_features: int
    classes: int
    generated_data_classes: int
    density: float
    generated_data_density: float
    condition: float
    generated_data_condition: float
    image_side: int
    generated_data_image_side: int
    layer_widths: str | Sequence[float]
    generated_data_layer_widths: str | Sequence[float]
    iterations: bool
    output_iterations: bool
    directory: str | PathLike[str] | Sequence[str | PathLike[str]]
    output_directory: str | PathLike[str] | Sequence[str | PathLike[str]]
    report: bool
    output_report: bool
    svg: bool
    output_svg: bool
    grid_step: float
    output_grid_step: float
    segmentation: int
    output_segmentation: int
    overwrite: bool
    output_overwrite: bool
    resume: bool
    output_resume: bool
    quiet: bool
    output_quiet: bool

class MinimizeKeywords(TypedDict, total=False):
    seed: int
    threads: int
    fit_method: str
    l1: float
    fit_l1: float
    tolerance: float
    optimizer_tolerance: float
    max_iterations: int
    optimizer_max_iterations: int
    max_work: float | Literal["none"]
    optimizer_max_work: float | Literal["none"]
    max_seconds: float | Literal["none"]
    optimizer_max_seconds: float | Literal["none"]
    hessian_sample: float
    optimizer_hessian_sample: float
    hessian_sampling: Literal["uniform", "curvature"]
    optimizer_hessian_sampling: Literal["uniform", "curvature"]
    hessian_accuracy: float
    optimizer_hessian_accuracy: float
    hessian_failure: float
    optimizer_hessian_failure: float
    model: Literal["hessian", "gauss-newton"]
    optimizer_model: Literal["hessian", "gauss-newton"]
    curvature_tolerance: float
    optimizer_curvature_tolerance: float
    first_sigma: float
    optimizer_first_sigma: float
    fisher: Literal["true", "empirical"]
    optimizer_fisher: Literal["true", "empirical"]
    inner_iterations: int
    optimizer_inner_iterations: int
    line_search: Literal["auto", "armijo", "wolfe"]
    optimizer_line_search: Literal["auto", "armijo", "wolfe"]
    memory: int
    optimizer_memory: int
    sketch: Literal["auto", "gaussian", "coordinate", "svd"]
    optimizer_sketch: Literal["auto", "gaussian", "coordinate", "svd"]
    sketch_size: int
    optimizer_sketch_size: int
    batch_size: int
    optimizer_batch_size: int
    step: float
    optimizer_step: float
    momentum: float
    optimizer_momentum: float
