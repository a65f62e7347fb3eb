import type { Cluster } from './cluster.js';
import { listedMembers } from './members.js';
import type { Member } from './planning.js';

/** A Cluster field that an OpsRequest sets, and the OpsRequest field that sets it. */
export interface Edit {
  component?: string;
  clusterPath: string;
  requestPath: string;
  /** Set when the request gives a change, not a total: the replicas that the change is added to. */
  addedTo?: number;
}

/** Something that an OpsRequest names and the Cluster does not have. */
export interface Stray {
  what: 'component' | 'instance template' | 'claim template';
  name: string;
  path: string;
  offered: string[];
}

/** A copy of a Cluster that an OpsRequest is being applied to. */
export class ClusterDraft {
  readonly cluster: Cluster;
  readonly members: Member[];
  readonly edits: Edit[] = [];
  readonly strays: Stray[] = [];

  constructor(stored: Cluster) {
    this.cluster = structuredClone(stored);
    this.members = listedMembers(this.cluster);
  }

  /** The entry of that name, with its place in the list. A missing one is noted. */
  find<T extends { name: string }>(
    what: Stray['what'],
    entries: T[] = [],
    name: string,
    path: string,
  ): [T, number] | [] {
    const index = entries.findIndex((entry) => entry.name === name);
    const entry = entries[index];
    if (entry) return [entry, index];
    this.strays.push({ what, name, path, offered: entries.map((each) => each.name) });
    return [];
  }

  /** Visits each entry of a request's list with the component or sharding that it names. */
  each<T extends { componentName: string }>(
    entries: T[] = [],
    path: string,
    apply: (entry: T, member: Member, path: string) => void,
  ): void {
    entries.forEach((entry, i) => {
      const [member] = this.find('component', this.members, entry.componentName, `${path}[${i}].componentName`);
      if (member) apply(entry, member, `${path}[${i}]`);
    });
  }

  note(member: Member, field: string, requestPath: string, addedTo?: number): void {
    this.edits.push({ component: member.name, clusterPath: `${member.path}.${field}`, requestPath, addedTo });
  }
}
