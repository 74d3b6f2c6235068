#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "passes/checks/finding.h"
#include "passes/draw_parameters/inputs.h"
#include "passes/ir/header.h"
#include "passes/ir/memory_block.h"
#include "passes/options.h"

namespace downshift::passes {

// What a stage asks of the driver's subgroups.
struct SubgroupRequest {
  std::optional<uint32_t> required_size;
  bool allows_varying_size = false;
  bool requires_full = false;

  bool operator==(const SubgroupRequest&) const = default;
};

// The tables of formatless/format_table.h that the code reads.
struct FormatTables {
  std::set<uint32_t> sets;
  std::string shader;  // What to call it if a pipeline's layout cannot serve them.
};

// What the layer must do for lowered code to work.
struct LayerNeeds {
  draw_parameters::ModuleInputs draw_inputs;
  // Goes to the driver in place of the application's. Absent for code that was lowered without its
  // stage: see request_for_any_module().
  std::optional<SubgroupRequest> subgroups;
  // False once the application's specialization constants have all been given their values. The
  // driver is then spared the entries, since one without narrow types may crash on their sizes.
  bool takes_specialization = true;
  std::vector<ir::MemoryBlock> memory;
  FormatTables format_tables;
  checks::SiteTable findings;  // Explains what the code writes to checks::findings_block.
};

// Whether any shader could ask for memory, so that the device must be created ready for it.
bool may_use_layer_memory(const Options& options);

// Whether any shader could record findings, which takes stores in every stage.
bool may_record_findings(const Options& options);

// What to ask of the driver for code that does not depend on its stage.
SubgroupRequest request_for_any_module(const Options& options, spv::ExecutionModel model,
                                       const SubgroupRequest& asked);

// The same for code that does.
SubgroupRequest request_for(const ir::Header& header, const Options& options, const Stage& stage);

// Brings `needs` up to date for lowered code that someone has edited. Throws ir::Error.
void reread_needs(std::span<const uint32_t> edited, LayerNeeds& needs);

}  // namespace downshift::passes
