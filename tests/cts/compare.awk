# Reads the results without the layer, the results with it, and the list of cases.
# Prints each case that went wrong, then a table by group.

function passed(result) { return result ~ /^(Pass|QualityWarning|CompatibilityWarning|Waiver)$/ }
function failed(result) { return result != "" && result != "NotSupported" && !passed(result) }

function verdict(before, after) {
  if (passed(before)) return passed(after) ? "kept" : "lost"
  if (passed(after)) return "gained"
  if (failed(after)) return failed(before) ? "driver" : "failed"
  return "skipped"
}

function group_of(name, parts) {
  split(name, parts, ".")
  if (parts[2] == "spirv_assembly") return parts[2] "." parts[4] "." parts[5]
  return parts[2] "." parts[3]
}

function print_row(label, i) {
  printf "%-52s", label
  for (i = 1; i <= columns; ++i) printf " %7s", label == "" ? column[i] : count[label, column[i]] + 0
  print ""
}

FILENAME == ARGV[1] { without[$1] = $2; next }
FILENAME == ARGV[2] { with[$1] = $2; next }
{
  kind = verdict(without[$1], with[$1])
  group = group_of($1)
  if (!(group in seen)) seen[order[++groups] = group]
  ++count[group, kind]
  ++count["total", kind]
  if (kind ~ /lost|failed|driver/) {
    printf "%-6s %s: %s -> %s\n", kind, $1, without[$1] ? without[$1] : "not run", with[$1]
  }
}

END {
  columns = split("kept gained lost failed driver skipped", column)
  print_row("")
  for (g = 1; g <= groups; ++g) print_row(order[g])
  print_row("total")
  exit count["total", "lost"] + count["total", "failed"] > 0
}
