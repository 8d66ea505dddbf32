#pragma once

#include "ohmlens/survey/io/formats/side_tables.h"

namespace ohmlens {

/// Gives the survey's electrodes the positions of a table. `follows_tape` overrides what the table
/// says of its x.
void place_electrodes(Survey& survey, PointTable table, std::optional<bool> follows_tape);

/// Whether the electrodes have only numbers, and no strings to tell apart.
bool is_on_one_string(const Survey& survey);

/// Puts such electrodes on a line by their numbers, with number 1 at x = 0.
void space_evenly(Survey& survey, double spacing);

/// Lays a line along x onto a route on the map.
void lay_along(Survey& survey, const std::vector<Position>& route);

}  // namespace ohmlens
