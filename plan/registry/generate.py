"""Writes the tables behind plan/registry/registry.h.

usage: generate.py VK_XML SPIRV_CORE_GRAMMAR OUTPUT_FOLDER
"""

import json
import os
import re
import sys
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from vk_xml import (
    Clause,
    Condition,
    Leaf,
    Registry,
    Struct,
    children,
    name_of,
    parse_condition,
)

# Members that changed their name when their struct was promoted.
RENAMED = {
    "VkPhysicalDeviceSubgroupProperties::supportedStages": "subgroupSupportedStages",
    "VkPhysicalDeviceSubgroupProperties::supportedOperations": "subgroupSupportedOperations",
    "VkPhysicalDeviceSubgroupProperties::quadOperationsInAllStages": (
        "subgroupQuadOperationsInAllStages"
    ),
}

# Corrections to `limittype`, which has no notion of a value that only the real driver may give, and
# has some limits the wrong way round. The first pattern that matches "Struct::member" counts.
ORDERS = [
    (
        r"::(vendorID|deviceID|deviceType|driverVersion|driverID|conformanceVersion)",
        "identity",
    ),
    (r"(Drm|ShaderCore(Builtins)?|SMBuiltins|LayeredDriver)Properties", "drivers_own"),
    (r"::(deviceLUIDValid|deviceNodeMask|timestampPeriod)$", "drivers_own"),
    (
        r"Descriptor(Size|Alignment|Count)$|Reserved|Handle\w*Size$|ConversionCount$",
        "drivers_own",
    ),
    (r"DescriptorSingleArray$|::bufferlessPushDescriptors$", "drivers_own"),
    (r"::earlyFragment|UseParallelogram$|StrictMultiplyCombiner$", "exact"),
    (r"Independence$", "independence"),
    (r"::(apiVersion$|max[A-Z]|minMemoryMapAlignment$|protectedNoFault$)", "higher"),
    (r"::defaultRobustness", "higher"),
    (r"SingleTexelAlignment$|DescriptorHeaps$|Accumulation$", "higher"),
    (r"Alignment(Bytes)?$", "lower"),
]
ORDER_OF_LIMIT_TYPE = {
    "max": "higher",
    "bits": "higher",
    "min": "lower",
    "not": "lower",
    "bitmask": "superset",
    "exact": "exact",
}

# What the specification requires in prose only, as (if, then). A name that the registry does not
# have yet counts as false.
OPERATIONS = "VkPhysicalDeviceSubgroupProperties::supportedOperations&VK_SUBGROUP_FEATURE_"
ROTATE = "VkPhysicalDeviceShaderSubgroupRotateFeatures::shaderSubgroupRotate"
CORE = "VkPhysicalDeviceFeatures::"
CORE11 = "VkPhysicalDeviceVulkan11Features::"
CORE12 = "VkPhysicalDeviceVulkan12Features::"
MORE_REQUIREMENTS = [
    ("VK_EXT_descriptor_heap", "VK_KHR_shader_untyped_pointers"),
    ("VK_KHR_shader_draw_parameters", CORE11 + "shaderDrawParameters"),
    ("VK_KHR_shader_quad_control", OPERATIONS + "QUAD_BIT"),
    (OPERATIONS + "ROTATE_BIT", ROTATE),
    (OPERATIONS + "ROTATE_CLUSTERED_BIT", ROTATE + "Clustered"),
    (ROTATE + "Clustered", ROTATE),
    (
        OPERATIONS + "PARTITIONED_BIT_NV",
        "VK_NV_shader_subgroup_partitioned,VK_EXT_shader_subgroup_partitioned",
    ),
    (CORE11 + "variablePointers", CORE11 + "variablePointersStorageBuffer"),
    (CORE11 + "multiviewGeometryShader", CORE11 + "multiview"),
    (CORE11 + "multiviewTessellationShader", CORE11 + "multiview"),
    (CORE12 + "bufferDeviceAddressCaptureReplay", CORE12 + "bufferDeviceAddress"),
    (CORE12 + "bufferDeviceAddressMultiDevice", CORE12 + "bufferDeviceAddress"),
    (
        "VkPhysicalDeviceRobustness2FeaturesEXT::robustBufferAccess2",
        CORE + "robustBufferAccess",
    ),
    *(
        (CORE + "sparseResidency" + kind, CORE + "sparseBinding")
        for kind in ("Buffer", "Image2D", "Image3D", "Aliased")
    ),
    *(
        (f"{CORE}sparseResidency{samples}Samples", CORE + "sparseResidencyImage2D")
        for samples in (2, 4, 8, 16)
    ),
]

VALUE_TYPES = {"VkBool32": "boolean", "float": "real", "int32_t": "integer"}
# In the order of EnumId.
NAMED_ENUMS = [
    "VkFormat",
    "VkFormatFeatureFlagBits",
    "VkFormatFeatureFlagBits2",
    "VkImageLayout",
]


@dataclass
class Fact:
    name: str
    aliases: list[tuple[Struct, Leaf]]  # A version's own struct comes last.

    def order(self) -> str:
        struct, leaf = self.aliases[0]
        if struct.role == "features":
            return "higher"
        for pattern, order in ORDERS:
            if re.search(pattern, f"{struct.name}::{leaf.name}"):
                return order
        if leaf.limit_type == "range":
            return "lower" if leaf.name.endswith("[0]") else "higher"
        return ORDER_OF_LIMIT_TYPE.get(leaf.limit_type.split(",")[0], "drivers_own")

    def sort_key(self) -> tuple[str, int]:
        """Among facts of one name, the most standard comes first."""
        suffix = re.sub(r".*[a-z0-9]", "", self.aliases[0][0].name)
        return self.name, {"": 0, "KHR": 1, "EXT": 2}.get(suffix, 3)


def version_of(term: str) -> str | None:
    found = re.fullmatch(r"VK_(?:[A-Z]+_)?VERSION_(\d_\d+)", term)
    return found[1] if found else None


def find_facts(registry: Registry) -> list[Fact]:
    """A promoted struct and VkPhysicalDeviceVulkan1x... report the same facts."""
    facts: dict[tuple[str, str, str], Fact] = {}
    for struct in sorted(registry.structs.values(), key=lambda s: "DeviceVulkan1" in s.name):
        versions = (version_of(clause[0]) for clause in struct.available)
        scope = min(filter(None, versions), default=struct.name)
        if own_version := re.search(r"Vulkan(\d)(\d)", struct.name):
            scope = f"{own_version[1]}_{own_version[2]}"
        for leaf in struct.leaves:
            name = RENAMED.get(f"{struct.name}::{leaf.name}", leaf.name)
            fact = facts.setdefault((scope, struct.role, name), Fact(name, []))
            fact.aliases.append((struct, leaf))
    return sorted(facts.values(), key=Fact.sort_key)


class Tables:
    """The rows of each C++ array. A row refers to those of another as {first, count}."""

    def __init__(self, registry: Registry) -> None:
        self.registry = registry
        self.facts = find_facts(registry)
        self.rows: dict[str, list[str]] = defaultdict(list)
        self._ranges: dict[tuple[str, ...], str] = {}
        self._fact_ids = {
            f"{struct.name.removesuffix('2') if '.' in leaf.path else struct.name}::{leaf.name}": id
            for id, fact in enumerate(self.facts)
            for struct, leaf in fact.aliases
        }
        self._extension_ids = {name: id for id, name in enumerate(registry.device_extensions)}
        self._values = {k: v for values in registry.enums.values() for k, v in values.items()}

    def add(self, table: str, rows: Iterable[str]) -> str:
        key = (table, *rows)
        if key not in self._ranges:
            self._ranges[key] = f"{{{len(self.rows[table])}, {len(key) - 1}}}"
            self.rows[table] += key[1:]
        return self._ranges[key]

    def _term(self, term: str) -> str | None:
        if version := version_of(term):
            return f"{{Term::Kind::version, 0, VK_API_VERSION_{version}}}"
        if term in self._extension_ids:
            return f"{{Term::Kind::extension, {self._extension_ids[term]}}}"
        if found := re.fullmatch(r"(\w+)::(\w+)(?:&(\w+))?", term):
            id = self._fact_ids.get(f"{self.registry.resolve(found[1])}::{found[2]}")
            if id is not None:
                return f"{{Term::Kind::flag, {id}, {self._values.get(found[3], 1)}}}"
        return None

    def clauses(self, condition: Condition) -> list[str]:
        """The instance's extensions count as present."""
        rows = []
        for clause in condition:
            terms = [self._term(t) for t in clause if t not in self.registry.instance_extensions]
            if None not in terms:
                rows.append(self.add("terms", map(str, terms)))
        return [f"{{{row}}}" for row in dict.fromkeys(rows)]

    def condition(self, condition: Condition) -> str:
        return f"{{{self.add('clauses', self.clauses(condition))}}}"


def add_facts(tables: Tables) -> None:
    registry = tables.registry
    enums = list(NAMED_ENUMS)
    members_by_struct: dict[str, dict[str, str]] = defaultdict(dict)
    for id, fact in enumerate(tables.facts):
        first = len(tables.rows["members"])
        for struct, leaf in fact.aliases:
            members_by_struct[struct.name][leaf.path] = str(len(tables.rows["members"]))
            tables.rows["members"].append(f"REGISTRY_MEMBER({struct.name}, {leaf.path}, {id})")
        struct, leaf = fact.aliases[0]
        type, enum = VALUE_TYPES.get(leaf.type, "natural"), registry.enum_of(leaf.type)
        if enum:
            type = "enumerant" if enum == leaf.type else "flags"
            enums += [] if enum in enums else [enum]
        tables.rows["facts"].append(
            f'{{"{fact.name}"sv, {{{first}, {len(fact.aliases)}}}, StructRole::{struct.role}, '
            f"ValueType::{type}, Order::{fact.order()}, EnumId{{{enums.index(enum or 'VkFormat')}}}}}"
        )

    structure_types = registry.enums["VkStructureType"]
    for struct in sorted(
        registry.structs.values(), key=lambda s: structure_types[s.structure_type]
    ):
        members = members_by_struct[struct.name]
        indices = tables.add("member_indices", (members[leaf.path] for leaf in struct.leaves))
        # These two stand for the Vulkan 1.0 structs inside them.
        is_root = struct.name in (
            "VkPhysicalDeviceFeatures2",
            "VkPhysicalDeviceProperties2",
        )
        available = tables.condition([()] if is_root else struct.available)
        tables.rows["structs"].append(
            f"{{{struct.structure_type}, sizeof({struct.name}), StructRole::{struct.role}, "
            f'{available}, {indices}, "{struct.name}"sv}}'
        )
    tables.rows["struct_names"] = sorted(
        f'{{"{name}"sv, {struct.structure_type}}}'
        for struct in registry.structs.values()
        for name in (struct.name, *struct.aliases)
        if struct.role != "other"
    )
    for enum in enums:
        add_enum(tables, registry.enums[enum])


def add_enum(tables: Tables, values: dict[str, int]) -> None:
    prefix = os.path.commonprefix(list(values)).split("_BIT")[0].rpartition("_")[0]
    first_names = {value: name for name, value in reversed(values.items())}
    rows = (
        f'{{"{name}"sv, {value}u, {str(first_names[value] != name).lower()}}}'
        for name, value in sorted(values.items())
    )
    tables.rows["enums"].append(f'{{"{prefix}_"sv, {tables.add("enumerants", rows)}}}')


def most_specific_first(clause: Clause) -> Clause:
    return tuple(sorted(clause, key=lambda term: ("::" not in term, version_of(term) is not None)))


def add_requirements(tables: Tables) -> None:
    registry = tables.registry
    rules = [(parse_condition(a), parse_condition(b)) for a, b in MORE_REQUIREMENTS]
    rules += [
        ([(name_of(extension),)], parse_condition(extension.get("depends", "")))
        for extension in registry.extensions
        if extension.get("type") == "device"
    ]
    rules += [
        (
            when,
            [(f"{feature.get('struct')}::{name}",) for name in name_of(feature).split(",")],
        )
        for _, block, when in registry.require_blocks()
        for feature in children(block, "feature")
    ]
    tables.rows["requirements"] = list(
        dict.fromkeys(
            f"{{{clause}, {tables.condition(needs)}}}"
            for when, needs in rules
            for clause in tables.clauses([most_specific_first(clause) for clause in when])
            if tables.clauses(needs)
        )
    )


def add_spirv(tables: Tables, grammar_path: str) -> None:
    kinds = json.loads(Path(grammar_path).read_bytes())["operand_kinds"]
    numbers = {
        name: enumerant["value"]
        for kind in kinds
        if kind["kind"] == "Capability"
        for enumerant in kind["enumerants"]
        for name in (enumerant["enumerant"], *enumerant.get("aliases", []))
    }

    def enabled_by(path: str) -> Iterable[tuple[str, Clause]]:
        for subject in tables.registry.root.findall(path):
            for enable in subject.findall("enable"):
                given = enable.attrib
                if "struct" in given:
                    term = f"{given['struct']}::{given['feature']}"
                elif "property" in given:
                    term = f"{given['property']}::{given['member']}&{given['value']}"
                else:
                    term = given.get("version") or given["extension"]
                yield name_of(subject), (term,)

    capabilities: dict[int, Condition] = defaultdict(list)
    for name, clause in enabled_by("spirvcapabilities/*"):
        if name in numbers:
            capabilities[numbers[name]].append(clause)
    tables.rows["capabilities"] = [
        f"{{{number}, {tables.condition(any_of)}}}"
        for number, any_of in sorted(capabilities.items())
    ]
    extensions: dict[str, Condition] = defaultdict(list)
    for name, clause in enabled_by("spirvextensions/*"):
        extensions[name].append(clause)
    tables.rows["spirv_extensions"] = [
        f'{{"{name}"sv, {tables.condition(any_of)}}}' for name, any_of in sorted(extensions.items())
    ]


def add_commands_and_formats(tables: Tables) -> None:
    registry = tables.registry
    tables.rows["extensions"] = [f'"{name}"sv' for name in registry.device_extensions]
    tables.rows["instance_extensions"] = [f'"{n}"sv' for n in sorted(registry.instance_extensions)]
    tables.rows["commands"] = [
        f'{{"{name}"sv, {tables.condition(registry.providers[name])}}}'
        for name in sorted({name_of(c) for c in children(registry.root, "commands/command")})
        if registry.providers[name]
    ]
    for format in registry.root.findall("formats/format"):
        if name_of(format) in registry.enums["VkFormat"]:
            available = tables.condition(registry.providers[name_of(format)] or [()])
            tables.rows["formats"].append(f"{{{name_of(format)}, {available}}}")


def main(vk_xml: str, spirv_grammar: str, folder: str) -> None:
    tables = Tables(Registry(vk_xml))
    add_facts(tables)
    add_requirements(tables)
    add_spirv(tables, spirv_grammar)
    add_commands_and_formats(tables)
    Path(folder).mkdir(parents=True, exist_ok=True)
    Path(folder, "vulkan_structs.inc").write_text(
        "".join(
            f"DOWNSHIFT_VULKAN_STRUCT({struct.name}, {struct.structure_type})\n"
            for struct in tables.registry.structs.values()
        )
    )
    Path(folder, "registry_tables.inc").write_text(
        "".join(
            f"REGISTRY_TABLE({name}) = {{\n" + "".join(f"{row},\n" for row in rows) + "};\n"
            for name, rows in tables.rows.items()
        )
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
