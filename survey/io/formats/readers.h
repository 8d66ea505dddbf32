#pragma once

#include "ohmlens/survey/io/formats/quantities.h"
#include "ohmlens/survey/io/formats/text_table.h"
#include "ohmlens/survey/io/read_options.h"
#include "ohmlens/survey/survey.h"

// docs/reference/formats.md describes each layout. A reader gets the table before its first row,
// and throws an InputError at the line where the text departs from its format.

namespace ohmlens {

using Reader = Survey (*)(TextTable, const ReadOptions&);

Survey read_unified(TextTable table, const ReadOptions& options);
Survey read_res2dinv(TextTable table, const ReadOptions& options);
Survey read_res3dinv(TextTable table, const ReadOptions& options);
/// The tables of instruments, and any other with named columns.
Survey read_named_columns(TextTable table, const ReadOptions& options);
Survey read_sounding(TextTable table, const ReadOptions& options);
Survey read_lund(TextTable table, const ReadOptions& options);
Survey read_sting(TextTable table, const ReadOptions& options);
Survey read_urf(TextTable table, const ReadOptions& options);
Survey read_das1(TextTable table, const ReadOptions& options);
Survey read_sip256(TextTable table, const ReadOptions& options);
Survey read_r2(TextTable table, const ReadOptions& options);
Survey read_ubc(TextTable table, const ReadOptions& options);
Survey read_e4d(TextTable table, const ReadOptions& options);
Survey read_crtomo(TextTable table, const ReadOptions& options);

/// Whether a header of that kind comes before the rows of numbers, or Data/Columns stands for it.
bool has_named_columns(TextTable table, const ReadOptions& options);
bool has_sounding_columns(TextTable table, const ReadOptions& options);

bool is_syscal_binary(std::string_view opening);
Survey read_syscal_binary(const std::string& file, std::string_view bytes,
                          const ReadOptions& options);

/// The positions of the electrodes, from the texts of CRTomo's elem.dat and elec.dat.
std::vector<Position> crtomo_electrodes(TextTable elements, TextTable electrodes);

/// Gives the readings of pyBERT's .shm the spectra of its .rhoa and, if there is one, .phia.
void add_pybert_spectra(Survey& survey, TextTable amplitudes, std::optional<TextTable> phases);

/// Whether the text shows any sign of a format that can be read.
bool is_known_format(const std::string& file, std::string_view text, const ReadOptions& options);

/// A text in any of the formats, told by its content, with its plausibility checked. `file` names
/// it in errors.
Survey parse_survey(const std::string& file, std::string_view text,
                    const ReadOptions& options = {});

/// What follows every reader. Throws an InputError if there are no readings.
Survey checked(Survey survey, const std::string& file, const ReadOptions& options);

/// Adds the reading of the table's current row, within the limit.
void add_reading(Survey& survey, Reading reading, const TextTable& table);

/// Records what a format keeps in `count` columns from `first`, which counts from 0.
void note_columns(Survey& survey, std::size_t first, std::size_t count, const std::string& meaning);
void note_column(Survey& survey, std::size_t column, Quantity quantity, const std::string& unit);

/// For the formats whose rows users delete without mending the count.
void warn_of_count(Survey& survey, double announced);

}  // namespace ohmlens
