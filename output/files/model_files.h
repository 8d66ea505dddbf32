#pragma once

#include "ohmlens/output/files/files.h"
#include "ohmlens/study/model.h"

namespace ohmlens {

/// With the cell data resistivity, conductivity and coverage, and any further fields.
std::string model_vtu(const Model& model);

/// model.pvtu and its pieces.
Files model_pvtu(const Model& model, int n_pieces);

/// One model of several, with its resistivity's ratio to the first.
std::string series_vtu(const Model& model, const Vector& conductivity, const Vector& first);

/// Lists NAME.N.vtu for ParaView.
std::string series_pvd(const std::string& name, std::size_t count);

/// A profile's electrodes are moved onto its plane, so these keep where they stood.
inline constexpr std::array surveyed_fields{"surveyed_x", "surveyed_y", "surveyed_z"};

/// Points with their numbers.
std::string electrodes_vtu(const Model& model);

/// For ParaView.
std::string show_script();

}  // namespace ohmlens
