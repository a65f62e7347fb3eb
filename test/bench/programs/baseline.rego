# The baseline of `kbguard check`: three rules, for replicas, class and memory.
package main

import rego.v1

components contains component if some component in input.spec.componentSpecs

components contains sharding.template if some sharding in input.spec.shardings

deny contains message if {
	some component in components
	some term in component.schedulingPolicy.affinity.podAntiAffinity.requiredDuringSchedulingIgnoredDuringExecution
	component.replicas > data.domains[term.topologyKey]
	message := sprintf("%s has more replicas than there are values of %s", [component.name, term.topologyKey])
}

deny contains message if {
	some component in components
	some claim in component.volumeClaimTemplates
	class := claim.spec.storageClassName
	not class in data.classes
	message := sprintf("%s names the missing StorageClass %s", [component.name, class])
}

deny contains message if {
	some component in components
	units.parse(component.resources.limits.memory) < units.parse("512Mi")
	message := sprintf("%s has less than 512Mi of memory", [component.name])
}
