import { addDeliverCommand } from '../commands/deliver.ts';
import { runImage } from './run-image.ts';

await runImage('deliver', addDeliverCommand);
