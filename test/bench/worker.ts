import { commands } from './contests.ts';

export default {
  async fetch(request: Request) {
    const [command, ...values] = await request.json();
    return Response.json((await commands[command](...values)) ?? null);
  },
};
