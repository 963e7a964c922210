// Medplum's FHIR router and in-memory repository, behind HTTP. Medplum stores,
// versions and searches. This file adds what those packages leave to a server:
// metadata, links to next pages and, for some stores, a list of all writes.
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';
import { getResourceTypes, getSearchParameters, getStatus, indexSearchParameterBundle, indexStructureDefinitionBundle, isOk } from '@medplum/core';
import { readJson } from '@medplum/definitions';
import { FhirRouter, MemoryRepository, makeSimpleRequest } from '@medplum/fhir-router';

indexStructureDefinitionBundle(readJson('fhir/r4/profiles-types.json'));
indexStructureDefinitionBundle(readJson('fhir/r4/profiles-resources.json'));
indexSearchParameterBundle(readJson('fhir/r4/search-parameters.json'));

const largestPage = 20;
const router = new FhirRouter();

const resources = getResourceTypes().map((type) => ({
  type,
  interaction: [{ code: 'search-type' }, { code: 'history-instance' }],
  searchParam: Object.keys(getSearchParameters(type) ?? {}).map((name) => ({ name })),
}));

// The first part of a path names a store. One whose name starts with "history" has a system history.
const stores = new Map();

async function answer(request) {
  const url = new URL(request.url, `http://${request.headers.host}`);
  const [, name, ...parts] = url.pathname.split('/');
  if (!stores.has(name)) stores.set(name, { repo: new MemoryRepository(), log: name.startsWith('history') ? [] : undefined });
  const { repo, log } = stores.get(name);
  const query = url.searchParams;
  const offset = Number(query.get('_offset') ?? 0);
  const count = Math.min(Number(query.get('_count') ?? largestPage), largestPage);
  const linked = (bundle) => {
    query.set('_offset', offset + count);
    return count > 0 && offset + count < bundle.total ? { ...bundle, link: [{ relation: 'next', url: url.href }] } : bundle;
  };

  if (parts[0] === 'metadata') {
    const interaction = log ? [{ code: 'history-system' }] : [];
    return [200, { resourceType: 'CapabilityStatement', fhirVersion: '4.0.1', rest: [{ mode: 'server', interaction, resource: resources }] }];
  }
  if (log && parts.at(-1) === '_history') {
    const since = Date.parse(query.get('_since') ?? '1970');
    const of = parts.slice(0, -1).join('/');
    const all = log.filter((e) => Date.parse(e.response.lastModified) >= since && (!of || e.request.url === of));
    return [200, linked({ resourceType: 'Bundle', type: 'history', total: all.length, entry: all.slice(offset, offset + count) })];
  }

  const searching = request.method === 'GET' && parts.length === 1;
  if (searching) query.set('_count', count);
  if (request.method !== 'GET') await setTimeout(2); // Medplum orders versions by the millisecond
  const body = ['POST', 'PUT', 'PATCH'].includes(request.method) ? await json(request) : undefined;
  const [outcome, result] = await router.handleRequest(makeSimpleRequest(request.method, parts.join('/') + url.search, body), repo);
  if (request.method !== 'GET' && isOk(outcome)) {
    log?.unshift({
      resource: result,
      request: { method: request.method, url: `${parts[0]}/${result?.id ?? parts[1]}` },
      response: { status: '200', lastModified: result?.meta.lastUpdated ?? new Date().toISOString() },
    });
  }
  return [getStatus(outcome), searching && result ? linked(result) : (result ?? outcome)];
}

const server = createServer(async (request, response) => {
  const [status, body] = await answer(request).catch((error) => [500, { error: String(error) }]);
  response.writeHead(status, { 'Content-Type': 'application/fhir+json' }).end(JSON.stringify(body));
});
server.listen(0, '127.0.0.1', () => console.log(`http://127.0.0.1:${server.address().port}`));
process.stdin.on('end', () => process.exit()).resume();
