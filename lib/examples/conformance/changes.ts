// Tools that change the server's lists, so that the suite can see who is told.
import { type Feature, prompt, type Server, tool } from 'baremcp/server';

/** Each of these tools adds a feature to `server` when called, and takes it away when called again. */
export function changeTriggers(server: Server): Feature[] {
  const toggle = (name: string, feature: Feature) => {
    let offered = false;
    return tool(name, { description: `Add or remove a ${feature.type}.` }, () => {
      offered = !offered;
      if (offered) server.add(feature);
      else server.remove(feature);
      return `${offered ? 'Added' : 'Removed'} ${feature.key}.`;
    });
  };
  const options = { description: 'Comes and goes.' };
  const passingTool = tool('passing_tool', options, () => 'Here for now.');
  const passingPrompt = prompt('passing_prompt', options, () => 'Here for now.');
  return [toggle('test_trigger_tool_change', passingTool), toggle('test_trigger_prompt_change', passingPrompt)];
}
