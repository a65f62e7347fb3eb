import { APPS_V1, APPS_V1ALPHA1, CLUSTER_CRD } from '../../kubeblocks/labels.js';
import type { Release } from '../../kubeblocks/release.js';
import { groupOf } from '../../state/kinds.js';
import { listed } from '../../text/phrases.js';
import type { Rule, RuleContext } from '../rule.js';
import { installedVersion } from './installed-version.js';

const OPERATIONS_V1ALPHA1 = 'operations.kubeblocks.io/v1alpha1';
const EVER_SERVED = { Cluster: [APPS_V1, APPS_V1ALPHA1], OpsRequest: [OPERATIONS_V1ALPHA1, APPS_V1ALPHA1] };
type Judged = keyof typeof EVER_SERVED;

function servedByRelease(kind: Judged, release: Release): string[] {
  if (!release.atLeast(1, 0)) return [APPS_V1ALPHA1];
  if (kind === 'OpsRequest') return [OPERATIONS_V1ALPHA1];
  return release.atLeast(1, 2) ? [APPS_V1] : EVER_SERVED.Cluster;
}

function served(
  context: RuleContext,
  kind: Judged,
  apiVersion: string,
): { by: string; versions: string[]; doubt?: boolean } {
  const { state, plan } = context;
  const group = groupOf(apiVersion);
  const crd = state.get('CustomResourceDefinition', kind === 'Cluster' ? CLUSTER_CRD : `opsrequests.${group}`);
  if (crd?.spec.versions) {
    return {
      by: 'This cluster',
      versions: crd.spec.versions.filter((each) => each.served).map(({ name }) => `${group}/${name}`),
    };
  }
  const isUpgrading = new Set(plan.installed.map(({ numbers }) => numbers[0])).size > 1;
  const installed = installedVersion(context);
  if (!installed || isUpgrading) return { by: 'KubeBlocks', versions: EVER_SERVED[kind] };
  return {
    by: `KubeBlocks ${installed.text}`,
    versions: servedByRelease(kind, plan.release),
    // An upgrade leaves the old OpsRequest CRD behind, and 1.2 dropped v1alpha1 during its pre-releases.
    doubt:
      kind === 'OpsRequest' ||
      (installed.prerelease && apiVersion === APPS_V1ALPHA1) ||
      state.failure('CustomResourceDefinition') !== undefined,
  };
}

export const apiVersion: Rule = {
  id: 'version/api-version',
  action: 'deny',
  judges: 'request',
  *check(context) {
    const { plan, opsRequest, operation } = context;
    if (operation === 'audit') return;
    const kind = opsRequest ? 'OpsRequest' : 'Cluster';
    const written = opsRequest?.apiVersion ?? plan.written.apiVersion;
    const { by, versions, doubt } = served(context, kind, written);
    if (versions.includes(written)) return;
    yield {
      path: 'apiVersion',
      message: `${by} does not serve ${kind}s as ${written}.`,
      fix: `write the manifest for ${listed(versions, 'or')}; the fields differ between versions.`,
      doubt,
      refusedAnyway: true,
    };
  },
};
