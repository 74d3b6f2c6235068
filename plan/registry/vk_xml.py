"""Reads what Downshift needs from the Vulkan registry, vk.xml."""

import re
import xml.etree.ElementTree as ET
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

# A condition is in disjunctive normal form: any one clause, of which all terms hold. A term is a
# version, an extension, or "Struct::member" with an optional "&FLAG", as vk.xml spells them.
Clause = tuple[str, ...]
Condition = list[Clause]

ROLES = {
    "VkPhysicalDeviceFeatures2": "features",
    "VkPhysicalDeviceProperties2": "properties",
}


def both(left: Condition, right: Condition) -> Condition:
    return [tuple(dict.fromkeys(a + b)) for a in left for b in right]


def parse_condition(text: str) -> Condition:
    """In vk.xml, "+" is and, "," is or, and the two bind equally, from left to right."""
    tokens = iter(re.findall(r"[\w:&]+|[+,()]", text))

    def parse_group() -> Condition:
        result: Condition = [()]
        operator = "+"
        for token in tokens:
            if token == ")":
                break
            if token in "+,":
                operator = token
                continue
            operand: Condition = parse_group() if token == "(" else [(token,)]
            result = both(result, operand) if operator == "+" else result + operand
        return result

    return parse_group()


def children(parent: ET.Element, path: str) -> list[ET.Element]:
    """Leaves out what belongs only to Vulkan SC, and disabled extensions."""
    return [
        child
        for child in parent.findall(path)
        if "vulkan" in child.get("api", child.get("supported", "vulkan")).split(",")
    ]


def name_of(element: ET.Element) -> str:
    return element.get("name") or element.findtext("name") or element.findtext("proto/name") or ""


@dataclass
class Leaf:
    """One number in a struct."""

    path: str  # As in C: "limits.maxComputeWorkGroupSize[0]".
    name: str  # Without the structs that only group members: "maxComputeWorkGroupSize[0]".
    type: str
    limit_type: str


@dataclass
class Struct:
    name: str
    structure_type: str
    role: str
    available: Condition
    leaves: list[Leaf]
    aliases: list[str] = field(default_factory=list)


class Registry:
    def __init__(self, path: str) -> None:
        self.root = ET.parse(path).getroot()
        self.types = {name_of(type): type for type in children(self.root, "types/type")}
        self.versions = children(self.root, "feature")
        self.extensions = children(self.root, "extensions/extension")
        self.instance_extensions = {
            name_of(e) for e in self.extensions if e.get("type") != "device"
        }
        self.device_extensions = sorted(
            set(map(name_of, self.extensions)) - self.instance_extensions
        )
        # By the name of a type, command or enumerant: what makes it available.
        self.providers: dict[str, Condition] = defaultdict(list)
        self._portable_types: set[str] = set()
        # By the enum's name, each enumerant's value. Those that are aliases come last.
        self.enums: dict[str, dict[str, int]] = defaultdict(dict)
        self._read_providers()
        self._read_enums()
        self.structs = self._read_structs()

    def resolve(self, type_name: str) -> str:
        alias = self.types[type_name].get("alias") if type_name in self.types else None
        return self.resolve(alias) if alias else type_name

    def require_blocks(self) -> Iterator[tuple[ET.Element, ET.Element, Condition]]:
        """Each <require>, with its version or extension and the condition for it to apply."""
        for owner in self.versions + self.extensions:
            for block in children(owner, "require"):
                depends = parse_condition(block.get("depends", ""))
                yield owner, block, both([(name_of(owner),)], depends)

    def enum_of(self, type_name: str) -> str | None:
        """The enum that names the values or the bits of a type."""
        type = self.types[type_name]
        if type.get("category") == "bitmask":
            return self.resolve(type.get("requires") or type.get("bitvalues") or type_name)
        return type_name if type.get("category") == "enum" else None

    def _read_providers(self) -> None:
        for owner, block, condition in self.require_blocks():
            for item in block:
                name = self.resolve(name_of(item))
                if item.tag in ("type", "command", "enum"):
                    self.providers[name] += condition
                if item.tag == "type" and owner.get("platform", "provisional") == "provisional":
                    self._portable_types.add(name)

    def _read_enums(self) -> None:
        definitions = [
            (name_of(group), enumerant, "0")
            for group in self.root.findall("enums[@type]")
            if group.get("type") != "constants"
            for enumerant in children(group, "enum")
        ]
        definitions += [
            (enumerant.attrib["extends"], enumerant, owner.get("number", "0"))
            for owner, block, _ in self.require_blocks()
            for enumerant in children(block, "enum[@extends]")
        ]
        for enum, enumerant, number in sorted(definitions, key=lambda d: "alias" in d[1].attrib):
            values, name, given = self.enums[enum], name_of(enumerant), enumerant.attrib
            if "value" in given:
                values[name] = int(given["value"], 0)
            elif "bitpos" in given:
                values[name] = 1 << int(given["bitpos"])
            elif "offset" in given:
                block_of_extension = int(given.get("extnumber", number)) - 1
                values[name] = 1_000_000_000 + 1000 * block_of_extension + int(given["offset"])
            elif given["alias"] in values:
                values[name] = values[given["alias"]]
                self.providers[given["alias"]] += self.providers[name]

    def _read_structs(self) -> dict[str, Struct]:
        structs = {}
        for name, type in self.types.items():
            head = type.find("member[@values]")
            if head is None or name not in self._portable_types:
                continue
            parents = [name, *type.get("structextends", "").split(",")]
            role = next((ROLES[parent] for parent in parents if parent in ROLES), "other")
            leaves = [] if role == "other" else list(self._leaves(name))
            structs[name] = Struct(name, head.attrib["values"], role, self.providers[name], leaves)
        for name in self.types:
            if name not in structs and self.resolve(name) in structs:
                structs[self.resolve(name)].aliases.append(name)
        return structs

    def _leaves(self, struct: str) -> Iterator[Leaf]:
        """Leaves out pointers, strings and UUIDs."""
        for member in children(self.types[struct], "member"):
            name, type = name_of(member), self.resolve(member.findtext("type", ""))
            declarator = "".join(child.tail or "" for child in member)
            limit_type = member.get("limittype", "")
            if name == "sType" or "*" in declarator or member.find("enum") is not None:
                continue
            if length := re.search(r"\[(\d+)\]", declarator):
                for index in range(int(length[1])):
                    yield Leaf(f"{name}[{index}]", f"{name}[{index}]", type, limit_type)
            elif self.types[type].get("category") == "struct":
                only_groups = type.startswith("VkPhysicalDevice")
                for leaf in self._leaves(type):
                    yield Leaf(
                        f"{name}.{leaf.path}",
                        leaf.name if only_groups else f"{name}.{leaf.name}",
                        leaf.type,
                        leaf.limit_type if only_groups else limit_type,
                    )
            else:
                yield Leaf(name, name, type, limit_type)
