// Counts the records at a URL with got's `paginate`.
import { argv, stdout } from "node:process";
import got from "got";

const records = got.paginate(argv[2], {
  responseType: "json",
  pagination: {
    requestLimit: Infinity,
    transform: (response) => response.body.data,
    paginate: ({ response: { body } }) =>
      body.next === null ? false : { searchParams: { cursor: body.next } },
  },
});

let count = 0;
for await (const record of records) if (record.id) count++;
stdout.write(`${count}\n`);
