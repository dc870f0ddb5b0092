import { toJsonSchema } from '@valibot/to-json-schema';
import type { Hono } from 'hono';
import * as v from 'valibot';
import { KEY_HEADER } from './access.ts';
import { type Description, descriptions } from './describe.ts';
import type { AppEnv } from './env.ts';
import { errorReply } from './schemas.ts';

function schemaOf(schema: v.GenericSchema): object {
  // A check written as a function has no JSON Schema. It is left out, and still enforced.
  const { $schema: _, ...rest } = toJsonSchema(schema, { target: 'draft-2020-12', errorMode: 'ignore' });
  return rest;
}

const contentOf = (schema: object): object => ({ 'application/json': { schema } });

function parametersOf(place: 'path' | 'query' | 'header', entries: v.ObjectEntries = {}): object[] {
  return Object.entries(entries).map(([name, entry]) => {
    const schema: { type?: string; description?: string } = schemaOf(entry);
    const value = schema.type === 'object' ? { content: contentOf(schema) } : { schema };
    return { name, in: place, required: !v.is(entry, undefined), description: schema.description, ...value };
  });
}

function operationOf(method: string, path: string, description: Description): object {
  const { summary, query, headers, body, reply, open } = description;
  const inPath = Object.fromEntries(Array.from(path.matchAll(/\{(\w+)\}/g), ([, name]) => [name, v.string()]));
  return {
    operationId: [method, ...(path.match(/\w+/g) ?? [])].join('_'),
    summary,
    security: open ? [] : undefined,
    parameters: [...parametersOf('path', inPath), ...parametersOf('query', query), ...parametersOf('header', headers)],
    requestBody: body && { required: true, content: contentOf(schemaOf(body)) },
    responses: {
      200: { description: 'Success.', content: contentOf(schemaOf(reply)) },
      default: { description: 'A refusal or a failure.', content: contentOf({ $ref: '#/components/schemas/Error' }) },
    },
  };
}

/** The document for the routes that were registered with `describe`, served from `base`. */
export function openApiDocument(routes: Hono<AppEnv>['routes'], base: string): object {
  const paths: Record<string, object> = {};
  for (const route of routes) {
    const description = descriptions.get(route.handler);
    if (!description) continue;
    const method = route.method.toLowerCase();
    const path = route.path.replace(/:(\w+)(\{[^/]*\})?/g, '{$1}').replace(/\*$/, '{path}');
    paths[path] = { ...paths[path], [method]: operationOf(method, path, description) };
  }
  return {
    openapi: '3.1.0',
    info: { title: 'Contextfold', version: '1', description: 'Context compaction for LLM agents and chat apps.' },
    servers: [{ url: base || '/' }],
    security: [{ key: [] }],
    paths,
    components: {
      schemas: { Error: schemaOf(errorReply) },
      securitySchemes: { key: { type: 'apiKey', in: 'header', name: KEY_HEADER } },
    },
  };
}
